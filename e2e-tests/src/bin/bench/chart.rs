//! The manifests for the benchmark of `check`, as `helm template` prints them.

const DEPLOYMENT: &str = include_str!("chart/deployment.yaml");
const OTHER_OBJECTS: &str = include_str!("chart/others.yaml");

/// The namespace of every object.
pub const NAMESPACE: &str = "shop";

/// A Deployment. Each version changes its image, a label, an annotation and a variable.
pub fn deployment(number: usize, version: u32) -> String {
    render(DEPLOYMENT, &format!("web-{number}"), version)
}

/// The objects of a small chart. Each version changes all of them.
pub fn small(version: u32) -> Vec<String> {
    let others = OTHER_OBJECTS.split("---\n").skip(1);
    let mut templates: Vec<_> = others.map(|object| format!("---\n{object}")).collect();
    templates.push(DEPLOYMENT.to_owned());
    let objects = templates
        .iter()
        .map(|template| render(template, "app", version));
    objects.collect()
}

fn render(template: &str, name: &str, version: u32) -> String {
    let metadata = format!(
        "metadata:
  name: $NAME
  namespace: {NAMESPACE}
  labels:
    app.kubernetes.io/name: $NAME
    app.kubernetes.io/instance: shop
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: shop-1.$VERSION.0"
    );
    template
        .replace("metadata: $METADATA", &metadata)
        .replace("$NAME", name)
        .replace("$VERSION", &version.to_string())
}

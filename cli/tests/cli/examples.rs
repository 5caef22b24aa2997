//! The examples are what `manifest` makes of `examples/settings`.

use field_guard_testkit::files::{self, example_names};

use crate::Desk;

const MODULE: &str = concat!(
    "registry://registry.example.com/field-guard:v",
    env!("CARGO_PKG_VERSION")
);

fn generated(name: &str) -> String {
    let accepted = match name {
        "autoscaled-replicas" => " --ignore open-scale",
        _ => "",
    };
    let command = format!("--name {name}{accepted} --module {MODULE}");
    let run = Desk::empty().run(&format!(
        "manifest @/examples/settings/{name}.yaml {command}"
    ));
    let settings = files::read(format!("examples/settings/{name}.yaml"));
    let comment = settings
        .split_inclusive('\n')
        .take_while(|it| it.starts_with('#'));
    format!(
        "{}#\n# Generated. To change it, edit the settings and run this with your own module's address:\n\
         #   field-guard manifest settings/{name}.yaml \\\n#     {command}\n{}",
        comment.collect::<String>(),
        run.gives(0, &[]).stdout
    )
}

#[test]
fn each_is_what_manifest_prints() {
    for settings in files::list("examples/settings", "yaml") {
        let name = files::stem(&settings);
        let file = files::root().join(format!("examples/{name}.yaml"));
        if std::env::var_os("UPDATE_EXAMPLES").is_some() {
            std::fs::write(&file, generated(&name)).unwrap();
        }
        assert!(
            files::read(file) == generated(&name),
            "{name}: run `make examples`"
        );
    }
    assert_eq!(
        example_names().len(),
        files::list("examples/settings", "yaml").len()
    );
}

#[test]
fn each_lints_clean_and_reads_back_as_itself() {
    let desk = Desk::empty();
    for name in example_names() {
        for flags in ["", "--crd @/tests/crds"] {
            desk.run(&format!("lint @/examples/{name}.yaml {flags}"))
                .gives(0, &["No findings."]);
        }
        let again = desk.run(&format!(
            "manifest @/examples/{name}.yaml --module {MODULE}"
        ));
        let printed = again.gives(0, &[]).stdout;
        assert!(
            files::read(format!("examples/{name}.yaml")).ends_with(&printed),
            "{name}"
        );
    }
}

# The benchmark's rule in Rego.
package frozen

changed contains path if {
	some path in data.paths
	object.get(input.request.oldObject, path, null) != object.get(input.request.object, path, null)
}

main := {
	"apiVersion": "admission.k8s.io/v1",
	"kind": "AdmissionReview",
	"response": {"uid": input.request.uid, "allowed": count(changed) == 0},
}

# In the namespaces prod-*, it takes two people to delete a claim or the Namespace. A member of the
# group approvers puts their own user name in an annotation, and then somebody else deletes the object:
#   kubectl annotate pvc data example.com/deletion-approved-by=$(
#     kubectl auth whoami -o jsonpath='{.status.userInfo.username}')
#
# Anyone who may update the object can withdraw the approval, by removing the annotation. That
# the annotation can be edited is the point here, so lint's liftable-condition does not apply.
rules:
  - name: needs-approval
    apiGroups: [""]
    kinds: &kinds [PersistentVolumeClaim, Namespace]
    namespaces: &production ["prod-*"]
    when: [{path: &approver 'metadata.annotations["example.com/deletion-approved-by"]', exists: false}]
    denyDelete: true
    message: Ask an approver to put their user name in the annotation example.com/deletion-approved-by.
  - name: second-person
    apiGroups: [""]
    kinds: *kinds
    namespaces: *production
    when: [{path: *approver, sameAs: {request: userInfo.username}}]
    denyDelete: true
    message: You have approved this deletion, so somebody else has to make it.
  # Otherwise an approver could give the object an owner, delete that, and let the garbage collector be
  # the second person.
  - name: not-a-controller
    apiGroups: [""]
    kinds: *kinds
    namespaces: *production
    when: [{request: userInfo.username, matches: ["system:*"]}]
    denyDelete: true
    message: Only a person can delete it.
  - name: approve-as-yourself
    apiGroups: [""]
    kinds: *kinds
    namespaces: *production
    when: [{path: *approver, from: incoming, notSameAs: {request: userInfo.username}}]
    forbidden: [*approver]
    message: You can write only your own user name there.
  - name: only-approvers
    apiGroups: [""]
    kinds: *kinds
    namespaces: *production
    when: [{request: "userInfo.groups[*]", notIn: [approvers]}]
    forbidden: [*approver]
    message: Only members of the group approvers can approve a deletion.

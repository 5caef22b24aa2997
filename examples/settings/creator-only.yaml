# Only the creator of a Notebook can change its spec. The creator puts their own user name in the
# annotation example.com/creator. A Notebook without that annotation is open to everyone.
#
# Notebook is a placeholder. Use your own group and kind.
rules:
  - name: creator-only
    apiGroups: [example.com]
    kinds: [Notebook]
    when:
      - {path: &creator 'metadata.annotations["example.com/creator"]', exists: true}
      - {path: *creator, notSameAs: {request: userInfo.username}}
    createOnly: [spec]
    message: Only its creator can change it.
  # Without this rule, anyone could put their own name there, and then make the change.
  - name: creator-stays
    apiGroups: [example.com]
    kinds: [Notebook]
    createOnly: [*creator]
  - name: create-as-yourself
    apiGroups: [example.com]
    kinds: [Notebook]
    when: [{path: *creator, from: incoming, notSameAs: {request: userInfo.username}}]
    forbidden: [*creator]
    message: You can write only your own user name there.
    exceptions:
      - name: restore
        users: ["system:serviceaccount:velero:velero", "system:serviceaccount:velero:velero-server"]
        action: allow

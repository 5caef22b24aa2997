# A small state machine. A ChangeRequest starts as a Draft, and goes through Review and Approved to
# Done. Only a draft can be edited, and only members of the group approvers can approve.
rules:
  - name: phases
    apiGroups: [example.com]
    kinds: [ChangeRequest]
    createOnly:
      - path: spec.phase
        default: Draft
        transitions:
          - {from: Draft, to: [Review, Dropped]}
          - {from: Review, to: [Draft, Approved, Dropped]}
          - {from: Approved, to: Done}
      - path: spec
        when: [{path: spec.phase, in: [Review, Approved, Done, Dropped]}]
  # Transitions apply only to updates, so this rule checks the phase of a new object.
  - name: first-phase
    apiGroups: [example.com]
    kinds: [ChangeRequest]
    when:
      # This is true on every CREATE, and false on any update that changes the phase.
      - {path: spec.phase, changed: false}
      - {path: spec.phase, notIn: [Draft]}
    forbidden: [spec.phase]
    message: Create it as a Draft.
    exceptions:
      # A restore creates objects in any phase.
      - name: restore
        users: ["system:serviceaccount:velero:velero", "system:serviceaccount:velero:velero-server"]
        labels: {velero.io/restore-name: "*"}
        action: allow
  - name: approval
    apiGroups: [example.com]
    kinds: [ChangeRequest]
    when: [{path: spec.phase, from: incoming, in: [Approved]}]
    createOnly: [spec.phase]
    message: Only approvers can approve.
    exceptions:
      - {name: approvers, groups: [approvers], action: allow}

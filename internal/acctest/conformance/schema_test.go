package conformance

import "github.com/hashicorp/terraform-plugin-go/tfprotov6"

func optional(names ...string) []*tfprotov6.SchemaAttribute {
	var attributes []*tfprotov6.SchemaAttribute
	for _, name := range names {
		attributes = append(attributes, &tfprotov6.SchemaAttribute{Name: name, Optional: true})
	}
	return attributes
}

// box has an attribute of each kind, and the flags that are given.
func box(flags ...string) *tfprotov6.SchemaBlock {
	attributes := optional("limit", "server", "password", "password_wo", "password_wo_version", "ignore_password_drift")
	attributes = append(attributes, optional(flags...)...)
	key := &tfprotov6.SchemaObject{Attributes: optional("field")}
	return &tfprotov6.SchemaBlock{
		Attributes: append(attributes,
			&tfprotov6.SchemaAttribute{Name: "created", Computed: true},
			&tfprotov6.SchemaAttribute{Name: "keys", Required: true, NestedType: key}),
		BlockTypes: []*tfprotov6.SchemaNestedBlock{
			{TypeName: "mirror", Block: &tfprotov6.SchemaBlock{Attributes: optional("name", "start")}},
			{TypeName: "timeouts", Block: &tfprotov6.SchemaBlock{Attributes: optional("create")}},
		},
	}
}

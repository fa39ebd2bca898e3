// Package secret gives an attribute a write-only twin, decides when its value is
// sent, and notices when something else has changed it on the server.
package secret

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/names"
)

// Secret is an attribute with a write-only twin: <name>, <name>_wo and <name>_wo_version.
// O is the client's type for the object.
//
// The model has one field, <name>, for both forms. In a planned model it holds whichever is configured, or null.
// The prior model has the same value, unless the secret must be sent: then it has null, or unknown if something
// else has changed the secret. Flatten may set the field; state keeps that only where the plain form is in use.
type Secret[O any] struct {
	Name        string
	Description string
	// Validators apply to both forms, and to each element of a list.
	Validators []validator.String
	// List makes it a list of strings.
	List bool
	// Required demands one of the forms for a create. An import needs neither.
	Required bool
	// Needed says that an object cannot be made again without the secret, where only some cannot. Only the export asks.
	Needed func(O) bool
	// Public is for a value that is only sometimes secret. Its plain form is not
	// sensitive, may be empty and is imported.
	Public bool
	// Stored returns what the server keeps of the secret. It brings drift detection,
	// <name>_set_at and ignore_<name>_drift.
	Stored func(O) Stored
	// StoredWith lists attributes whose update changes what the server keeps, so that this is not drift.
	StoredWith []string
	// SentWith lists keywords whose change needs the secret again, such as the way that it is hashed.
	SentWith []string
	// Changes lists computed attributes that get a new value whenever the secret is sent.
	Changes []string
}

// Password is the secret of an account. stored is nil if the server never shows a hash.
func Password[O any](stored func(O) Stored, validators ...validator.String) Secret[O] {
	return Secret[O]{
		Name:        names.AttrPassword,
		Description: "The password. With neither form set, the server's is never touched.",
		Validators:  validators,
		Stored:      stored,
	}
}

func (s Secret[O]) writeOnly() string { return s.Name + "_wo" }
func (s Secret[O]) version() string   { return s.Name + "_wo_version" }
func (s Secret[O]) setAt() string     { return s.Name + "_set_at" }

// IgnoreDrift names the flag that leaves a changed secret alone.
func (s Secret[O]) IgnoreDrift() string { return "ignore_" + s.Name + "_drift" }

// Attributes returns the secret's part of the schema.
func (s Secret[O]) Attributes() map[string]schema.Attribute {
	attributes := map[string]schema.Attribute{
		s.Name: s.form(false, fmt.Sprintf("%s It is kept in state; `%s` is not.", s.Description, s.writeOnly())),
		s.writeOnly(): s.form(true, fmt.Sprintf(
			"The form of `%s` that stays out of plans and state. It needs `%s`.", s.Name, s.version())),
		s.version(): attribute.OptionalInt64(fmt.Sprintf(
			"Change it to send `%s` again. Its first value after an import or a move is only recorded.", s.writeOnly())),
	}
	if s.Stored != nil {
		attributes[s.IgnoreDrift()] = attribute.Bool(fmt.Sprintf("Whether to leave alone a `%s` that something "+
			"else has changed. Otherwise that is drift, where the provider's login can see it.", s.Name), false)
		attributes[s.setAt()] = attribute.ComputedString(fmt.Sprintf("When the provider last sent `%s`, in RFC 3339. "+
			"A plan shows it as unknown when the apply will send it.", s.Name))
	}
	return attributes
}

func (s Secret[O]) form(writeOnly bool, description string) schema.Attribute {
	validators := s.Validators
	if !s.Public {
		validators = append([]validator.String{stringvalidator.LengthAtLeast(1)}, validators...)
	}
	sensitive := writeOnly || !s.Public
	if !s.List {
		single := attribute.OptionalString(description, validators...)
		single.Sensitive, single.WriteOnly = sensitive, writeOnly
		return single
	}
	return schema.ListAttribute{
		MarkdownDescription: description,
		ElementType:         types.StringType,
		Optional:            true,
		Sensitive:           sensitive,
		WriteOnly:           writeOnly,
		Validators: []validator.List{
			listvalidator.SizeAtLeast(1), listvalidator.NoNullValues(), listvalidator.ValueStringsAre(validators...),
		},
	}
}

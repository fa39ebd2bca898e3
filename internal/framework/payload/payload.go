// Package payload is the value of a key in a key-value store, which is given as text, in base64 or write-only.
package payload

import (
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/secret"
)

// The names of the forms that state can hold. Text belongs in a definition's Opaque.
const (
	Text   = "value"
	Base64 = "value_base64"
)

// Model is embedded in a resource's model.
type Model struct {
	Value        types.String `tfsdk:"value"`
	ValueBase64  types.String `tfsdk:"value_base64"`
	ValueVersion types.Int64  `tfsdk:"value_wo_version"`
	IgnoreDrift  types.Bool   `tfsdk:"ignore_value_drift"`

	private.Notes[Provenance] `tfsdk:"-"`
}

// Exposed returns the attributes of the frame that Model has a field for.
func Exposed() []string { return []string{"value_wo_version", "ignore_value_drift"} }

// Base64Attribute returns the one attribute that Secrets does not bring.
func Base64Attribute() schema.Attribute {
	return attribute.OptionalString("The value in base64, for bytes that are not text.",
		attribute.Check(convert.CheckBase64))
}

// Secrets finds drift in a write-only value by its revision, which tells a guesser nothing.
// changes lists computed attributes that get a new value with each write.
func Secrets[O any](revision func(O) int64, changes ...string) secret.Set[O] {
	return secret.Set[O]{{
		Name:        Text,
		Description: "The value as text. With no form of it set, the value is empty.",
		Public:      true,
		Changes:     changes,
		Stored: func(found O) secret.Stored {
			return secret.Stored{Hash: strconv.FormatInt(revision(found), 10), Salted: true}
		},
	}}
}

// Validate refuses two forms at once.
func (m Model) Validate() error {
	if convert.Known(m.Value, m.ValueBase64) && !m.Value.IsNull() && !m.ValueBase64.IsNull() {
		return report.AttributeErrorf(Base64, "value_base64 cannot go with value or value_wo")
	}
	return nil
}

// Expand returns the bytes, in whichever form they are given.
func (m Model) Expand() string {
	if !m.ValueBase64.IsNull() {
		return convert.DecodeBase64(m.ValueBase64.ValueString())
	}
	return m.Value.ValueString()
}

// Flatten takes the server's value in the form that is in use, or in base64 if it is not text.
func (m *Model) Flatten(value string) {
	switch {
	case !m.ValueVersion.IsNull() || m.IgnoreDrift.ValueBool():
	case !m.ValueBase64.IsNull() || !convert.IsText(value):
		m.Value, m.ValueBase64 = types.StringNull(), types.StringValue(
			convert.EncodeBase64(m.ValueBase64.ValueString(), value))
	case !m.Value.IsNull() || value != "":
		m.Value = types.StringValue(value)
	}
}

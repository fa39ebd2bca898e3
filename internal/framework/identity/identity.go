// Package identity turns a resource type's key into its import ID and its resource identity, and back.
package identity

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hcltext"
	"github.com/datatier/terraform-provider-datatier/internal/framework/importid"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/servers"
	"github.com/datatier/terraform-provider-datatier/names"
)

// Key is the attributes that identify an object on its server. Each is a string, or a list or set of strings.
type Key struct {
	Attributes []string
	Schema     object.Schema

	identityType tftypes.Type
}

// NewKey returns the key that consists of those attributes of a schema.
func NewKey(attributes []string, schema object.Schema) Key {
	k := Key{Attributes: attributes, Schema: schema}
	k.identityType = k.IdentitySchema().Type().TerraformType(context.Background())
	return k
}

// IdentitySchema has the key and the server.
func (k Key) IdentitySchema() identityschema.Schema {
	attributes := map[string]identityschema.Attribute{
		names.AttrServer: identityschema.StringAttribute{Description: servers.Description, OptionalForImport: true},
	}
	for _, name := range k.Attributes {
		description, required := "The resource's `"+name+"`.", k.Schema.IsRequired(name)
		attributes[name] = identityschema.StringAttribute{
			Description: description, RequiredForImport: required, OptionalForImport: !required,
		}
		if !k.Schema.IsString(name) {
			attributes[name] = identityschema.ListAttribute{
				Description: description, RequiredForImport: required, OptionalForImport: !required,
				ElementType: types.StringType,
			}
		}
	}
	return identityschema.Schema{Attributes: attributes}
}

// Set gives a response the identity of an object. It does nothing for a CLI that asks for none.
func (k Key) Set(identity *tfsdk.ResourceIdentity, o object.Object) {
	if identity != nil {
		identity.Raw = k.identity(o)
	}
}

// Restate returns an object's identity as the protocol carries it. It returns false if the current one is another.
func (k Key) Restate(current *tfprotov6.ResourceIdentityData, o object.Object) (*tfprotov6.ResourceIdentityData, bool) {
	identity := k.identity(o)
	if known := k.Decode(current); known != nil {
		return current, known.Equal(object.From(identity))
	}
	return &tfprotov6.ResourceIdentityData{IdentityData: object.Encode(identity, k.identityType)}, true
}

// Decode reads an identity as the protocol carries it. It returns nil for none.
func (k Key) Decode(identity *tfprotov6.ResourceIdentityData) object.Object {
	if identity == nil {
		return nil
	}
	return object.Decode(identity.IdentityData, k.identityType)
}

func (k Key) identity(o object.Object) object.Value {
	values := object.Object{}
	values.SetString(names.AttrServer, servers.NameIn(o))
	for _, name := range k.Attributes {
		switch {
		case o.IsBlank(name):
		case k.Schema.IsString(name):
			values[name] = o[name]
		default:
			values.SetStrings(name, k.list(o, name))
		}
	}
	return values.Raw(k.identityType)
}

// Parts returns the parts of an object's import ID, without its server.
func (k Key) Parts(o object.Object) []string {
	parts := make([]string, len(k.Attributes))
	for i, name := range k.Attributes {
		if parts[i] = o.String(name); !k.Schema.IsString(name) {
			parts[i] = importid.Format(k.list(o, name)...)
		}
	}
	return parts
}

// ImportID returns an object's import ID.
func (k Key) ImportID(o object.Object) string {
	parts := k.Parts(o)
	if server := servers.NameIn(o); server != names.DefaultServer || len(parts) == 0 {
		parts = append([]string{server}, parts...)
	}
	return importid.Format(parts...)
}

// ImportBlock writes the block that imports an object.
func (k Key) ImportBlock(typeName string, o object.Object) string {
	id := hcltext.Quote(k.ImportID(o))
	return fmt.Sprintf("  import {\n    to = %s.<resource name>\n    id = %s\n  }", typeName, id)
}

// FromID returns the state that an import by ID starts from.
func (k Key) FromID(id string) (object.Object, error) {
	parts, err := importid.Parse(id)
	attributes := k.Attributes
	if len(parts) == len(attributes)+1 {
		attributes = append([]string{names.AttrServer}, attributes...)
	}
	if err == nil && len(parts) != len(attributes) {
		err = fmt.Errorf("it has %s", report.Count(len(parts), "part", "parts"))
	}

	values := object.Object{}
	for i := 0; err == nil && i < len(parts); i++ {
		if k.Schema.IsString(attributes[i]) {
			values.SetString(attributes[i], parts[i])
			continue
		}
		var list []string
		list, err = importid.Parse(parts[i])
		values.SetStrings(attributes[i], list)
	}
	if err != nil {
		return nil, client.Errorf(nil, "the import ID %q is malformed: %v", id, err).WithRemedy("%s", k.form())
	}
	return k.FromIdentity(values)
}

// FromIdentity returns the state that an import by identity starts from: the key, and defaults.
func (k Key) FromIdentity(identity object.Object) (object.Object, error) {
	state := k.Schema.Defaults()
	for _, name := range identity.Names() {
		switch {
		case identity.IsBlank(name) && k.Schema.IsRequired(name):
			return nil, client.Errorf(nil, "%s is empty", name).WithRemedy("%s", k.form())
		case identity.IsBlank(name):
		case k.Schema.IsString(name):
			state[name] = identity[name]
		default:
			state.SetStrings(name, identity.Strings(name))
		}
	}
	return state, nil
}

func (k Key) form() string {
	return fmt.Sprintf("The ID is %s, or <server>,%[1]s for a named server. It is one CSV record: leave an optional "+
		"part empty, and put double quotes around a part that holds a comma or a quote, such as a list.",
		"<"+strings.Join(k.Attributes, ">,<")+">")
}

// list sorts a set, so that one set has one identity.
func (k Key) list(o object.Object, name string) []string {
	list := o.Strings(name)
	if k.Schema.IsUnordered(name) {
		slices.Sort(list)
	}
	return list
}

package framework

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/importid"
	"github.com/datatier/terraform-provider-datatier/internal/framework/verbatim"
	"github.com/datatier/terraform-provider-datatier/names"
)

var (
	_ resource.ResourceWithIdentity    = importableResource[client.Client, struct{}, struct{}]{}
	_ resource.ResourceWithImportState = importableResource[client.Client, struct{}, struct{}]{}
)

// importableResource is a resource with a key.
type importableResource[C client.Client, M, O any] struct {
	*managedResource[C, M, O]
}

func (r importableResource[C, M, O]) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	attributes := map[string]identityschema.Attribute{
		names.AttrServer: identityschema.StringAttribute{Description: serverDescription, OptionalForImport: true},
	}
	for _, name := range r.definition.Key {
		description, required := "The resource's `"+name+"`.", r.isRequired(name)
		if r.isCollection(name) {
			attributes[name] = identityschema.ListAttribute{Description: description, ElementType: types.StringType, RequiredForImport: required, OptionalForImport: !required}
		} else {
			attributes[name] = identityschema.StringAttribute{Description: description, RequiredForImport: required, OptionalForImport: !required}
		}
	}
	resp.IdentitySchema.Attributes = attributes
}

func (r importableResource[C, M, O]) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	ctx, operation := begin(ctx)
	defer operation.finish(ctx, resp.Private, &resp.Diagnostics)

	var (
		key values
		err error
	)
	if req.ID == "" && req.Identity != nil {
		key = split(req.Identity.Raw).withTexts(verbatim.Strip)
	} else if key, err = r.parseID(req.ID); err != nil {
		report(&resp.Diagnostics, r.summary("Import"), "", err)
		return
	}

	state := r.blank.with(nil)
	for name, value := range key {
		switch {
		case isBlank(value) && r.isRequired(name):
			err = client.Errorf(nil, "%s is empty", name).WithRemedy("%s", r.idForm())
		case isBlank(value):
		case r.isCollection(name):
			state[name] = tftypes.NewValue(state[name].Type(), elements(value))
		default:
			state[name], _ = withTexts(value, verbatim.Escape)
		}
	}
	if err == nil {
		// Read keeps the state of a server that it cannot ask, which would import anything.
		var server *server[C]
		if server, err = r.server(state); err == nil {
			err = server.Usable()
		}
	}
	r.fail(&resp.Diagnostics, "Import", state, err, nil)
	r.inherit(operation.memory)
	operation.memory[importing] = marked
	r.store(state, &resp.State, resp.Identity)
}

func (t *resourceType[C, M, O]) parseID(id string) (values, error) {
	parts, err := importid.Parse(id)
	attributes := t.definition.Key
	if len(parts) == len(attributes)+1 {
		attributes = append([]string{names.AttrServer}, attributes...)
	}
	if err == nil && len(parts) != len(attributes) {
		err = fmt.Errorf("it has %s", Count(len(parts), "part", "parts"))
	}

	key := values{}
	for i := 0; err == nil && i < len(parts); i++ {
		key[attributes[i]] = text(parts[i])
		if t.isCollection(attributes[i]) {
			var list []string
			list, err = importid.Parse(parts[i])
			key[attributes[i]] = textList(list)
		}
	}
	if err != nil {
		return nil, client.Errorf(nil, "the import ID %q is malformed: %v", id, err).WithRemedy("%s", t.idForm())
	}
	return key, nil
}

func (t *resourceType[C, M, O]) idForm() string {
	form := "<" + strings.Join(t.definition.Key, ">,<") + ">"
	return fmt.Sprintf("The ID is %s, or <server>,%[1]s for a named server. It is one CSV record: leave an optional part empty, "+
		"and put double quotes around a part that holds a comma or a quote, such as a list.", form)
}

func (t *resourceType[C, M, O]) keyParts(object values) []string {
	var parts []string
	for _, name := range t.definition.Key {
		if t.isCollection(name) {
			parts = append(parts, importid.Format(t.keyList(object, name)...))
		} else {
			parts = append(parts, verbatim.Strip(object.text(name)))
		}
	}
	return parts
}

// keyList sorts a set, so that one set has one identity.
func (t *resourceType[C, M, O]) keyList(object values, name string) []string {
	list := object.texts(name)
	if _, isSet := t.blank[name].Type().(tftypes.Set); isSet {
		slices.Sort(list)
	}
	return list
}

// identify gives an object one identity, whether or not its key is marked.
func (t *resourceType[C, M, O]) identify(object values, identity *tfsdk.ResourceIdentity) {
	if identity != nil {
		identity.Raw = t.identity(object).withTexts(verbatim.Strip).withTexts(verbatim.Escape).join(identityType(identity))
	}
}

func identityType(identity *tfsdk.ResourceIdentity) tftypes.Type {
	return identity.Schema.Type().TerraformType(context.Background())
}

func (t *resourceType[C, M, O]) identity(object values) values {
	key := values{names.AttrServer: text(object.serverName())}
	for _, name := range t.definition.Key {
		switch {
		case isBlank(object[name]):
		case t.isCollection(name):
			key[name] = textList(t.keyList(object, name))
		default:
			key[name] = object[name]
		}
	}
	return key
}

// alreadyExists shows the import block to paste.
func (r *managedResource[C, M, O]) alreadyExists(object values, description string) error {
	parts := r.keyParts(object)
	if object.serverName() != names.DefaultServer {
		parts = append([]string{object.serverName()}, parts...)
	}
	id := strings.NewReplacer("${", "$${", "%{", "%%{").Replace(fmt.Sprintf("%q", importid.Format(parts...)))
	return client.Errorf(client.ErrAlreadyExists, "it already exists%s", description).WithRemedy(
		"To manage it, import it:\n\n  import {\n    to = %s.<resource name>\n    id = %s\n  }\n\nOr set adopt_existing = true to take it over and update it.", r.name, id)
}

func (t *resourceType[C, M, O]) isRequired(name string) bool {
	definition, ok := t.schema.Attributes[name]
	return ok && definition.IsRequired()
}

func (t *resourceType[C, M, O]) isCollection(name string) bool {
	return !t.blank[name].Type().Is(tftypes.String)
}

func textList(texts []string) tftypes.Value {
	list := make([]tftypes.Value, len(texts))
	for i, element := range texts {
		list[i] = text(element)
	}
	return tftypes.NewValue(tftypes.List{ElementType: tftypes.String}, list)
}

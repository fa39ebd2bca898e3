package framework

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/list/schema"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/importid"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/servers"
	"github.com/datatier/terraform-provider-datatier/internal/framework/verbatim"
	"github.com/datatier/terraform-provider-datatier/names"
)

var _ list.ListResourceWithConfigure = listResource[client.Client, struct{}, struct{}]{}

// ListFilter is a string argument of a list resource.
type ListFilter struct {
	Name, Description string
	Required          bool
}

// Filter holds the values of the list filters. One that is unset is empty. The frame applies
// name_prefix itself, and has it here only so that a listing need not name omissions outside it.
type Filter map[string]string

type listResource[C client.Client, M, O any] struct {
	*managedResource[C, M, O]
}

func (l listResource[C, M, O]) ListResourceConfigSchema(
	_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse,
) {
	attributes := map[string]schema.Attribute{names.AttrServer: attribute.OptionalString(servers.Description)}
	if slices.Contains(l.definition.Key, names.AttrName) {
		attributes[names.AttrNamePrefix] = attribute.OptionalString("Lists only those whose `name` starts with this.")
	}
	for _, filter := range l.definition.ListFilters {
		attributes[filter.Name] = attribute.OptionalString(filter.Description)
		if filter.Required {
			attributes[filter.Name] = attribute.RequiredString(filter.Description)
		}
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "Finds what can be imported as `" + l.Name + "`, leaving out the server's built-in objects.",
		Attributes:          attributes,
	}
}

func (l listResource[C, M, O]) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	config := object.From(req.Config.Raw)
	stream.Results = func(push func(list.ListResult) bool) {
		var (
			last   list.ListResult
			count  int64
			wanted = true
		)
		ctx, omissions := report.Omissions(report.To(ctx, &last.Diagnostics))
		err := l.each(ctx, config, l.protect, func(state object.Object) bool {
			result := req.NewListResult(ctx)
			result.DisplayName = importid.Format(l.key.Parts(state)...)
			l.key.Set(result.Identity, state)
			if req.IncludeResource {
				result.Resource.Raw = l.schema.Raw(state)
			}
			count++
			wanted = push(result)
			return wanted && count != req.Limit
		})
		if omitted := omissions(); len(omitted) > 0 {
			report.Warn(ctx, l.service.Display+" Objects Left Out", "The listing of %s leaves out:\n%s", l.Name, report.Lines(omitted))
		}
		report.Error(&last.Diagnostics, l.Summary("List"), servers.Subject(config), err)
		if wanted && len(last.Diagnostics) > 0 {
			push(last)
		}
	}
}

// each passes on the state of each object as it arrives, until yield returns false. prepare may drop it, by returning nil.
func (l listResource[C, M, O]) each(
	ctx context.Context, config object.Object,
	prepare func(context.Context, C, O, object.Object) (object.Object, error), yield func(object.Object) bool,
) error {
	server, err := l.Servers.Get(servers.NameIn(config))
	if err != nil {
		return err
	}
	defaults := l.schema.Defaults()
	defaults.SetString(names.AttrServer, server.Name)
	filter := Filter{names.AttrNamePrefix: config.String(names.AttrNamePrefix)}
	for _, definition := range l.definition.ListFilters {
		filter[definition.Name] = config.String(definition.Name)
	}

	// A listing that breaks off starts again, and passes over what an earlier attempt gave.
	attempt, givenIn := 0, map[string]int{}
	return server.Do(ctx, func(c C) error {
		attempt++
		for found, err := range l.definition.List(ctx, c, filter) {
			if err != nil {
				return err
			}
			state, err := l.imported(ctx, c, found, defaults)
			if err != nil {
				return err
			}
			id := l.key.ImportID(state)
			if earlier, given := givenIn[id]; given && earlier < attempt ||
				!strings.HasPrefix(state.String(names.AttrName), config.String(names.AttrNamePrefix)) || !l.isNameable(ctx, id) {
				continue
			}
			if state, err = prepare(ctx, c, found, state); err != nil {
				return err
			}
			if state != nil {
				if givenIn[id] = attempt; !yield(state) {
					return nil
				}
			}
		}
		return nil
	})
}

// isNameable leaves out an object whose key Terraform would normalize, and so take for another's.
func (l listResource[C, M, O]) isNameable(ctx context.Context, id string) bool {
	if !convert.IsText(id) {
		report.LeaveOut(ctx, "the %s %+q: its name is not text that Terraform can hold", l.service.Noun(l.Name), id)
	}
	return convert.IsText(id)
}

func (l listResource[C, M, O]) imported(ctx context.Context, c C, found O, prior object.Object) (object.Object, error) {
	model, err := l.decode(ctx, private.New(), prior)
	if err != nil {
		return nil, err
	}
	return l.flatten(ctx, c, found, model, prior, true)
}

// protect marks the opaque text whose meaning generated configuration would change.
// It leaves the object out if that is true of an attribute that takes no mark.
func (l listResource[C, M, O]) protect(ctx context.Context, c C, found O, state object.Object) (object.Object, error) {
	changed, err := l.changedByGeneration(ctx, c, found, state)
	for _, name := range changed {
		if !slices.Contains(l.definition.Opaque, name) {
			report.LeaveOut(ctx, "%s: generated configuration would change the JSON in its %s, so use the export command",
				l.reference(state), name)
			return nil, nil
		}
		state = verbatim.Protect(state, name)
	}
	return state, err
}

// changedByGeneration names the attributes whose JSON would mean something else if it were written with jsonencode.
func (l listResource[C, M, O]) changedByGeneration(ctx context.Context, c C, found O, state object.Object) ([]string, error) {
	generated, differs, loads := verbatim.AsGenerated(state, state.Names()...)
	if !differs && loads {
		return nil, nil
	}
	// A refresh keeps the generated form of an attribute that is compared by meaning.
	refreshed, err := l.imported(ctx, c, found, generated)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(state.Names(), func(name string) bool {
		_, differs, loads := verbatim.AsGenerated(state, name)
		return l.schema.IsComputedOnly(name) || loads && (!differs || refreshed.Same(generated, name))
	}), nil
}

package valkey

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_valkey_function_library")
func newFunctionLibraryResource() framework.Type[*valkey.Client] {
	var r functionLibraryResource
	return framework.Resource[*valkey.Client, functionLibraryResourceModel, valkey.Library]{
		Schema:           r.schema(),
		Key:              []string{names.AttrName},
		Validate:         r.validate,
		Find:             r.find,
		List:             r.list,
		Flatten:          flattenFunctionLibrary,
		SemanticEquality: r.semanticEquality,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
	}
}

type functionLibraryResource struct{}

type functionLibraryResourceModel struct {
	Name           types.String `tfsdk:"name"`
	Code           types.String `tfsdk:"code"`
	Functions      types.Set    `tfsdk:"functions"`
	OutOfSyncNodes types.Set    `tfsdk:"out_of_sync_nodes"`
}

func (functionLibraryResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A library of server-side functions in Valkey or Redis. " +
			"It is loaded on every primary, and replicates from there. " +
			"New code takes the place of the old in one step, and code that fails to load leaves the old in place. " +
			"Libraries are stored with the data, so one survives a restart if the data does.",
		Attributes: map[string]schema.Attribute{
			names.AttrName: attribute.RequiredString("The library's name: letters, digits and underscores. " +
				"It must be the one in the first line of `code`."),
			attrCode: attribute.RequiredString("The source, whose first line is like `#!lua name=billing`. " +
				"The names of its functions must not be used by another library."),
			"functions":        attribute.ComputedStringSet("The names of the functions that the code registers."),
			attrOutOfSyncNodes: outOfSyncNodes("The primaries that lack the library, or have other code than the rest."),
		},
	}
}

// validate keeps code from replacing a library of another name.
func (functionLibraryResource) validate(_ context.Context, config *functionLibraryResourceModel) error {
	if config.Code.IsNull() || config.Code.IsUnknown() {
		return nil
	}
	name, err := valkey.LibraryName(config.Code.ValueString())
	switch {
	case err != nil:
		return report.AttributeErrorf(attrCode, "code %w", err)
	case !config.Name.IsUnknown() && name != config.Name.ValueString():
		return report.AttributeErrorf(attrCode, "the first line of code names the library %q, but name is %q", name,
			config.Name.ValueString())
	}
	return nil
}

// semanticEquality takes a checkout with other line endings for the same code.
func (functionLibraryResource) semanticEquality(_ *valkey.Client, prior, next *functionLibraryResourceModel) {
	unix := func(code types.String) string { return strings.ReplaceAll(code.ValueString(), "\r\n", "\n") }
	if !prior.Code.IsNull() && unix(prior.Code) == unix(next.Code) {
		next.Code = prior.Code
	}
}

func (functionLibraryResource) find(
	ctx context.Context, c *valkey.Client, model *functionLibraryResourceModel,
) (valkey.Library, error) {
	return findLibraryByName(ctx, c, model.Name.ValueString())
}

func (functionLibraryResource) create(ctx context.Context, c *valkey.Client, plan *functionLibraryResourceModel) error {
	return c.LoadLibrary(ctx, plan.Code.ValueString())
}

func (functionLibraryResource) update(ctx context.Context, c *valkey.Client, _, plan *functionLibraryResourceModel) error {
	return c.LoadLibrary(ctx, plan.Code.ValueString())
}

func (functionLibraryResource) delete(ctx context.Context, c *valkey.Client, state *functionLibraryResourceModel) error {
	return c.DeleteLibrary(ctx, state.Name.ValueString())
}

func (functionLibraryResource) list(ctx context.Context, c *valkey.Client, _ framework.Filter) client.Listing[valkey.Library] {
	return client.Filter(c.ListLibraries(ctx), func(library valkey.Library) bool {
		if !convert.IsText(library.Code) {
			report.LeaveOut(ctx, "the function library %q: its code is not text that Terraform can hold", library.Name)
		}
		return convert.IsText(library.Code)
	})
}

func flattenFunctionLibrary(_ context.Context, library valkey.Library, model *functionLibraryResourceModel) error {
	model.Name = types.StringValue(library.Name)
	model.Code = types.StringValue(library.Code)
	model.Functions = convert.Set(library.Functions)
	model.OutOfSyncNodes = convert.Set(library.OutOfSync)
	return nil
}

package mongodb

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

const (
	operationCompact  = "compact"
	operationValidate = "validate"
)

// @Action("datatier_mongodb_maintain")
func newMaintainAction() framework.Type[*mongodb.Client] {
	var a maintainAction
	return framework.Action[*mongodb.Client, maintainActionModel]{
		Verb:     "Maintain",
		Object:   "Collections",
		Schema:   a.schema(),
		Validate: a.validate,
		Invoke:   a.invoke,
	}
}

type maintainAction struct{}

type maintainActionModel struct {
	Database   types.String `tfsdk:"database"`
	Collection types.String `tfsdk:"collection"`
	Operation  types.String `tfsdk:"operation"`
	Full       types.Bool   `tfsdk:"full"`
}

func (maintainAction) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Compacts or validates collections, one at a time, on the member that the provider talks to: " +
			"neither is replicated. " +
			"`validate` blocks reads and writes of a collection while it runs. " +
			"It fails if the storage is damaged, and warns of documents that do not match the validator. " +
			"`compact` gives unused space back to the file system, and holds up changes to the collection's indexes. " +
			"Both take the role `dbAdmin`. A `mongos` refuses `compact`: connect to each shard for that.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database.", validDatabase),
			attrCollection:     attribute.OptionalString("The collection. Defaults to all of the database's.", validCollection),
			"operation": schema.StringAttribute{
				MarkdownDescription: "What to do. " + attribute.OneOf(operationCompact, operationValidate),
				Required:            true,
				Validators:          []validator.String{stringvalidator.OneOfCaseInsensitive(operationCompact, operationValidate)},
			},
			"full": attribute.OptionalBool("Whether `validate` also runs the storage engine's slower checks. " +
				"Defaults to `false`."),
		},
	}
}

func (maintainAction) validate(_ context.Context, config *maintainActionModel) error {
	if config.Full.ValueBool() && config.compacts() {
		return report.AttributeErrorf("full", "full applies to validate only")
	}
	return nil
}

func (maintainAction) invoke(
	ctx context.Context, c *mongodb.Client, config *maintainActionModel, progress *framework.Progress,
) error {
	collections, err := collectionsToMaintain(ctx, c, namespace(config.Database, config.Collection))
	if err != nil {
		return err
	}
	progress.Report("Starting to %s %s", strings.ToLower(config.Operation.ValueString()),
		report.Count(len(collections), "collection", "collections"))

	var failures []error
	for _, collection := range collections {
		stop := progress.Watch(ctx, func(context.Context) (string,
			error) {
			return fmt.Sprintf("Working on %q", collection.Namespace), nil
		})
		result, err := maintainCollection(ctx, c, config, collection.Namespace)
		stop()
		if err == nil {
			progress.Report("%q: %s", collection.Namespace, result)
			continue
		}
		failures = append(failures, fmt.Errorf("collection %q: %w", collection.Namespace, err))
		if ctx.Err() != nil || client.IsTransient(err) || errors.Is(err, client.ErrUnsupported) {
			break
		}
	}
	if len(failures) == 0 {
		progress.Report("Finished %s", report.Count(len(collections), "collection", "collections"))
	}
	return errors.Join(failures...)
}

func (m *maintainActionModel) compacts() bool {
	return strings.EqualFold(m.Operation.ValueString(), operationCompact)
}

func collectionsToMaintain(ctx context.Context, c *mongodb.Client, in mongodb.Namespace) ([]mongodb.Collection, error) {
	if in.Name != "" {
		collection, err := c.FindCollection(ctx, in)
		return []mongodb.Collection{collection}, err
	}
	collections, err := client.Collect(c.ListCollections(ctx, in.Database))
	if err == nil && len(collections) == 0 {
		return nil, client.Errorf(client.ErrNotFound, "database %q has no collections", in.Database)
	}
	return collections, err
}

func maintainCollection(
	ctx context.Context, c *mongodb.Client, config *maintainActionModel, name mongodb.Namespace,
) (string, error) {
	if config.compacts() {
		freed, err := c.Compact(ctx, name)
		return "freed " + report.Count(freed, "byte", "bytes"), err
	}
	found, err := c.Validate(ctx, name, config.Full.ValueBool())
	if err != nil {
		return "", err
	}
	if !found.Valid {
		return "", fmt.Errorf("it is damaged: %s", strings.Join(found.Errors, "; "))
	}
	if len(found.Warnings) > 0 {
		report.Warn(ctx, "MongoDB Validation Has Warnings", "Collection %q: %s", name, strings.Join(found.Warnings, " "))
	}
	return fmt.Sprintf("valid, with %s, of which %d do not match the validator",
		report.Count(found.Documents, "document", "documents"), found.NonCompliant), nil
}

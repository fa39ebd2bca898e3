package valkey

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

const (
	keysDescription = "Patterns of the keys that may be used, such as `~shop:*`. The `~` may be left out; " +
		"`%R~` in its place allows only reading, and `%W~` only writing."
	channelsDescription = "Patterns of the Pub/Sub channels that may be used, such as `&shop.*`. The `&` may be left out."
	commandsDescription = "Rules such as `+@read`, `-keys` or `+config|get`, one per element. " +
		"A later rule wins over an earlier one."
	databasesDescription = "The numbers of the databases that may be used, on Valkey 9.1 or later."
)

// permissionsModel is part of a user, and the whole of a selector.
type permissionsModel struct {
	Keys      types.Set  `tfsdk:"keys"`
	Channels  types.Set  `tfsdk:"channels"`
	Commands  types.List `tfsdk:"commands"`
	Databases types.Set  `tfsdk:"databases"`
}

func permissionAttributes(checkPattern func(string) error) map[string]schema.Attribute {
	const none = " Defaults to none."
	return map[string]schema.Attribute{
		attrKeys:     attribute.StringSet(keysDescription+none, attribute.Check(checkPattern)),
		attrChannels: attribute.StringSet(channelsDescription+none, attribute.Check(checkPattern)),
		attrCommands: schema.ListAttribute{
			MarkdownDescription: commandsDescription + none,
			ElementType:         types.StringType,
			Optional:            true,
			Validators: []validator.List{
				listvalidator.NoNullValues(), listvalidator.ValueStringsAre(attribute.Check(valkey.CheckCommandRule)),
			},
		},
		attrDatabases: schema.SetAttribute{
			MarkdownDescription: databasesDescription + " Defaults to all.",
			ElementType:         types.Int64Type,
			Optional:            true,
			Validators:          []validator.Set{setvalidator.NoNullValues(), setvalidator.ValueInt64sAre(int64validator.AtLeast(0))},
		},
	}
}

func (m permissionsModel) expand() valkey.Permissions {
	permissions := valkey.Permissions{
		Keys: convert.Strings(m.Keys), Channels: convert.Strings(m.Channels), Commands: convert.Strings(m.Commands),
	}
	if !m.Databases.IsNull() {
		permissions.Databases = []int{}
	}
	for _, element := range m.Databases.Elements() {
		if number, ok := element.(types.Int64); ok {
			permissions.Databases = append(permissions.Databases, int(number.ValueInt64()))
		}
	}
	return permissions
}

// flattenPermissions keeps the prior form of each attribute that still means the same.
func flattenPermissions(prior permissionsModel, permissions valkey.Permissions) permissionsModel {
	return permissionsModel{
		Keys: convert.KeepEquivalent(prior.Keys, convert.OptionalSet(prior.Keys, permissions.Keys),
			valkey.NormalizeKeys),
		Channels: convert.KeepEquivalent(prior.Channels, convert.OptionalSet(prior.Channels, permissions.Channels),
			valkey.NormalizeChannels),
		Commands: convert.KeepEquivalent(prior.Commands, convert.OptionalList(prior.Commands, permissions.Commands),
			valkey.NormalizeCommands),
		Databases: flattenDatabases(permissions.Databases),
	}
}

func flattenDatabases(databases []int) types.Set {
	if databases == nil {
		return types.SetNull(types.Int64Type)
	}
	numbers := make([]attr.Value, len(databases))
	for i, database := range databases {
		numbers[i] = types.Int64Value(int64(database))
	}
	return types.SetValueMust(types.Int64Type, numbers)
}

// semanticEquality leaves a null alone: Terraform accepts a prior value in a plan only for a configured one.
func (m *permissionsModel) semanticEquality(prior permissionsModel) {
	if !m.Keys.IsNull() {
		m.Keys = convert.KeepEquivalent(prior.Keys, m.Keys, valkey.NormalizeKeys)
	}
	if !m.Channels.IsNull() {
		m.Channels = convert.KeepEquivalent(prior.Channels, m.Channels, valkey.NormalizeChannels)
	}
	if !m.Commands.IsNull() {
		m.Commands = convert.KeepEquivalent(prior.Commands, m.Commands, valkey.NormalizeCommands)
	}
}

// flattenSelectors matches selectors with the prior ones by position, which the server keeps.
func flattenSelectors(ctx context.Context, field *types.List, selectors []valkey.Permissions) error {
	priors, err := convert.Objects[permissionsModel](ctx, *field)
	if err != nil {
		return err
	}
	models := make([]permissionsModel, len(selectors))
	for i, selector := range selectors {
		var prior permissionsModel
		if i < len(priors) {
			prior = priors[i]
		}
		models[i] = flattenPermissions(prior, selector)
	}
	return convert.SetObjectList(ctx, field, models)
}

// keepEqualSelectors leaves next as it is where it cannot be read, which only costs an update.
func keepEqualSelectors(prior types.List, next *types.List) {
	if len(prior.Elements()) == 0 || len(next.Elements()) == 0 || !convert.Known(*next) {
		return
	}
	ctx := context.Background()
	priors, priorErr := convert.Objects[permissionsModel](ctx, prior)
	models, err := convert.Objects[permissionsModel](ctx, *next)
	for i := range min(len(priors), len(models)) {
		models[i].semanticEquality(priors[i])
	}
	if equal := *next; priorErr == nil && err == nil && convert.SetObjectList(ctx, &equal, models) == nil {
		*next = equal
	}
}

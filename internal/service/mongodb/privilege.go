package mongodb

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

type privilegeModel struct {
	Database      types.String `tfsdk:"database"`
	AnyDatabase   types.Bool   `tfsdk:"any_database"`
	Cluster       types.Bool   `tfsdk:"cluster"`
	AnyResource   types.Bool   `tfsdk:"any_resource"`
	Collection    types.String `tfsdk:"collection"`
	SystemBuckets types.Bool   `tfsdk:"system_buckets"`
	Actions       types.Set    `tfsdk:"actions"`
}

var privilegeFlags = []string{"any_database", "cluster", "any_resource", "system_buckets"}

var privilegeDescriptions = map[string]string{
	names.AttrDatabase: "The database that it applies to.",
	"any_database":     "Whether it applies to every database.",
	"cluster":          "Whether it applies to the deployment itself, as `serverStatus` does.",
	"any_resource":     "Whether it applies to everything, system collections included.",
	attrCollection: "The collection that it applies to. Without one, it is all of the database's but the system's. " +
		"There are no wildcards.",
	"system_buckets": "Whether it applies to the buckets that store a time series, instead of the collection.",
	"actions":        "The actions that it allows, such as `find` and `insert`.",
}

func privilegeBlock() schema.SetNestedBlock {
	actions := attribute.RequiredStringSet(privilegeDescriptions["actions"], validName)
	actions.Validators = append(actions.Validators, setvalidator.SizeAtLeast(1))
	attributes := map[string]schema.Attribute{
		names.AttrDatabase: attribute.OptionalString(privilegeDescriptions[names.AttrDatabase],
			attribute.Check(checkPrivilegeDatabase)),
		attrCollection: attribute.OptionalString(privilegeDescriptions[attrCollection],
			attribute.Check(checkPrivilegeCollection)),
		"actions": actions,
	}
	for _, name := range privilegeFlags {
		attributes[name] = schema.BoolAttribute{MarkdownDescription: privilegeDescriptions[name], Optional: true}
	}
	return schema.SetNestedBlock{
		MarkdownDescription: "Actions on one resource, which is exactly one of `database`, `any_database`, " +
			"`cluster` and `any_resource`. " +
			"Only a role of `admin` may reach beyond its own database.",
		NestedObject: schema.NestedBlockObject{Attributes: attributes},
	}
}

// checkPrivilegeDatabase keeps a variable that was left empty from granting access to everything.
func checkPrivilegeDatabase(name string) error {
	if name == "" {
		return errors.New("it is empty; for every database, set any_database = true instead")
	}
	return checkUserDatabase(name)
}

func checkPrivilegeCollection(name string) error {
	if name == "" {
		return errors.New("it is empty; for every collection, leave it out")
	}
	return mongodb.ValidateName(name)
}

func validatePrivilege(privilege privilegeModel, roleDatabase types.String) error {
	if !convert.Known(privilege.Database, privilege.AnyDatabase, privilege.Cluster, privilege.AnyResource) {
		return nil
	}
	targets := where(map[string]bool{
		names.AttrDatabase: !privilege.Database.IsNull(), "any_database": privilege.AnyDatabase.ValueBool(),
		"cluster": privilege.Cluster.ValueBool(), "any_resource": privilege.AnyResource.ValueBool(),
	})
	narrowed := privilege.Collection.ValueString() != "" || privilege.SystemBuckets.ValueBool()
	switch {
	case len(targets) != 1:
		return errors.New("each privilege needs exactly one of database, any_database, cluster and any_resource")
	case narrowed && (privilege.Cluster.ValueBool() || privilege.AnyResource.ValueBool()):
		return fmt.Errorf("a privilege with %s takes neither collection nor system_buckets", targets[0])
	case convert.Known(roleDatabase) && roleDatabase.ValueString() != mongodb.AdminDatabase && !privilege.Database.Equal(roleDatabase):
		return fmt.Errorf("a role of database %s has privileges in that database only; "+
			"create it in admin to reach further", roleDatabase)
	}
	return nil
}

func expandPrivileges(ctx context.Context, set types.Set) ([]mongodb.Privilege, error) {
	models, err := convert.Objects[privilegeModel](ctx, set)
	privileges := make([]mongodb.Privilege, len(models))
	for i, model := range models {
		target := mongodb.Resource{Database: model.Database.ValueString(), Collection: model.Collection.ValueString()}
		switch {
		case model.Cluster.ValueBool():
			target.Kind = mongodb.Cluster
		case model.AnyResource.ValueBool():
			target.Kind = mongodb.AnyResource
		case model.SystemBuckets.ValueBool():
			target.Kind = mongodb.SystemBuckets
		}
		privileges[i] = mongodb.Privilege{Resource: target, Actions: convert.Strings(model.Actions)}
	}
	return privileges, err
}

func flattenPrivileges(privileges []mongodb.Privilege) []privilegeModel {
	flag := func(set bool) types.Bool { return convert.OptionalBool(types.BoolNull(), set) }
	var models []privilegeModel
	for _, privilege := range privileges {
		target := privilege.Resource
		inDatabases := target.Kind == mongodb.Collections || target.Kind == mongodb.SystemBuckets
		models = append(models, privilegeModel{
			Database:      convert.StringOrNull(target.Database),
			AnyDatabase:   flag(inDatabases && target.Database == ""),
			Cluster:       flag(target.Kind == mongodb.Cluster),
			AnyResource:   flag(target.Kind == mongodb.AnyResource),
			Collection:    convert.StringOrNull(target.Collection),
			SystemBuckets: flag(target.Kind == mongodb.SystemBuckets),
			Actions:       convert.Set(privilege.Actions),
		})
	}
	return models
}

// grantsExactly reports whether the blocks mean the privileges, which the server merges by resource.
func grantsExactly(ctx context.Context, blocks types.Set, privileges []mongodb.Privilege) bool {
	written, err := expandPrivileges(ctx, blocks)
	return err == nil && convert.Known(blocks) && mongodb.SamePrivileges(written, privileges)
}

package postgresql

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/secret"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_postgresql_user_mapping")
func newUserMappingResource() framework.Type[*postgresql.Client] {
	var r userMappingResource
	return framework.Resource[*postgresql.Client, userMappingResourceModel, postgresql.UserMapping]{
		Schema:      r.schema(),
		Key:         []string{names.AttrDatabase, attrForeignServer, attrRole},
		Secrets:     secret.Set[postgresql.UserMapping]{r.password()},
		LivesOn:     r.livesOn,
		Find:        r.find,
		Flatten:     flattenUserMapping,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		List:        r.list,
		ListFilters: []framework.ListFilter{databaseFilter},
	}
}

type userMappingResource struct{}

type userMappingResourceModel struct {
	Database      types.String `tfsdk:"database"`
	ForeignServer types.String `tfsdk:"foreign_server"`
	Role          types.String `tfsdk:"role"`
	Options       types.Map    `tfsdk:"options"`
	Password      types.String `tfsdk:"password"`
}

func (userMappingResource) schema() schema.Schema {
	notPassword := attribute.Check(func(name string) error {
		if name == postgresql.PasswordOption {
			return errors.New("set password or password_wo instead, which keep it out of plans")
		}
		return nil
	})
	return schema.Schema{
		MarkdownDescription: "A user mapping: what a role logs in to a foreign server with. " +
			"The server needs the password as text, so it is sent and stored so.\n\n" +
			"Only a superuser and the mapped role can read the options. " +
			"For another login their values are not drift and are not imported, but one that was removed is put back.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database that the foreign server is defined in.", validName),
			attrForeignServer:  attribute.RequiredString("The foreign server's name.", validName),
			attrRole: attribute.RequiredString(
				"The local role, or `public` for all that have no mapping of their own.", validName),
			attrOptions: attribute.StringMap("The wrapper's options other than `password`, such as `user`.",
				validOptionName, notPassword),
		},
	}
}

func (userMappingResource) password() secret.Secret[postgresql.UserMapping] {
	password := secret.Password(func(mapping postgresql.UserMapping) secret.Stored {
		return secret.Stored{Hash: mapping.Options[postgresql.PasswordOption], Hidden: mapping.Sight != postgresql.SeesValues}
	})
	password.Needed = func(mapping postgresql.UserMapping) bool {
		_, held := mapping.Options[postgresql.PasswordOption]
		return held
	}
	return password
}

func (userMappingResource) livesOn(model *userMappingResourceModel) []hold.Path {
	server := hold.Path{typeForeignServer, model.Database.ValueString(), model.ForeignServer.ValueString()}
	return slices.Concat(inDatabase(model.Database), onRoles(model.Role.ValueString()), parents(server))
}

func (userMappingResource) find(
	ctx context.Context, c *postgresql.Client, model *userMappingResourceModel,
) (postgresql.UserMapping, error) {
	return findUserMapping(ctx, c, model.Database.ValueString(), model.ForeignServer.ValueString(),
		model.Role.ValueString())
}

func (userMappingResource) create(ctx context.Context, c *postgresql.Client, plan *userMappingResourceModel) error {
	return c.CreateUserMapping(ctx, expandUserMapping(plan))
}

func (userMappingResource) update(
	ctx context.Context, c *postgresql.Client, prior, plan *userMappingResourceModel,
) error {
	return c.UpdateUserMapping(ctx, expandUserMapping(prior), expandUserMapping(plan))
}

func (userMappingResource) delete(ctx context.Context, c *postgresql.Client, state *userMappingResourceModel) error {
	return c.DropUserMapping(ctx, expandUserMapping(state))
}

// list leaves out a mapping that has a secret other than its password, since options is not sensitive.
func (userMappingResource) list(
	ctx context.Context, c *postgresql.Client, filter framework.Filter,
) client.Listing[postgresql.UserMapping] {
	ctx = namingOmissions(ctx)
	return client.Filter(c.ListUserMappings(ctx, filter[names.AttrDatabase]), func(found postgresql.UserMapping) bool {
		secrets := client.Without(postgresql.SecretOptions(found.Options), []string{postgresql.PasswordOption})
		if len(secrets) > 0 {
			report.LeaveOut(ctx, "the user mapping of %q for %q in database %q: its option %s may be a secret",
				found.Role, found.ForeignServer, found.Database, secrets[0])
		}
		return len(secrets) == 0
	})
}

func expandUserMapping(model *userMappingResourceModel) postgresql.UserMapping {
	options := convert.StringMap(model.Options)
	if !model.Password.IsNull() {
		options[postgresql.PasswordOption] = model.Password.ValueString()
	}
	return postgresql.UserMapping{
		Database:      model.Database.ValueString(),
		ForeignServer: model.ForeignServer.ValueString(),
		Role:          model.Role.ValueString(),
		Options:       options,
	}
}

func flattenUserMapping(_ context.Context, mapping postgresql.UserMapping, model *userMappingResourceModel) error {
	options := convert.StringMap(model.Options)
	switch mapping.Sight {
	case postgresql.SeesValues:
		options = maps.Clone(mapping.Options)
		delete(options, postgresql.PasswordOption)
	case postgresql.SeesNames:
		maps.DeleteFunc(options, func(name, _ string) bool {
			_, held := mapping.Options[name]
			return !held
		})
	case postgresql.SeesNothing:
	}
	model.Database = types.StringValue(mapping.Database)
	model.ForeignServer = types.StringValue(mapping.ForeignServer)
	model.Role = types.StringValue(mapping.Role)
	model.Options = convert.OptionalMap(model.Options, options)
	return nil
}

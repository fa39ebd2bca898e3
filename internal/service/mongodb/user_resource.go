package mongodb

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/secret"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_mongodb_user")
func newUserResource() framework.Type[*mongodb.Client] {
	var r userResource
	password := secret.Password(storedPassword)
	password.Needed = func(user mongodb.User) bool { return user.Database != mongodb.ExternalDatabase }
	password.StoredWith = []string{attrMechanisms}
	return framework.Resource[*mongodb.Client, userResourceModel, mongodb.User]{
		Schema:           r.schema(),
		Key:              []string{names.AttrDatabase, names.AttrName},
		Secrets:          secret.Set[mongodb.User]{password},
		Opaque:           []string{attrCustomData},
		UpgradeV0:        func(state *userResourceModel) { dropComments(&state.CustomData) },
		Validate:         r.validate,
		SemanticEquality: r.semanticEquality,
		LivesOn:          r.livesOn,
		Check:            r.check,
		Find:             r.find,
		Flatten:          flattenUser,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
		List:             listUsers,
		ListFilters:      []framework.ListFilter{databaseFilter},
	}
}

type userResource struct{}

type userResourceModel struct {
	Database     types.String `tfsdk:"database"`
	Name         types.String `tfsdk:"name"`
	Password     types.String `tfsdk:"password"`
	Mechanisms   types.Set    `tfsdk:"mechanisms"`
	CustomData   types.String `tfsdk:"custom_data"`
	Roles        types.Set    `tfsdk:"roles"`
	Restrictions types.Set    `tfsdk:"authentication_restriction"`
}

func (userResource) schema() schema.Schema {
	mechanisms := attribute.StringSet("The mechanisms that the password works with: "+
		"`SCRAM-SHA-256`, `SCRAM-SHA-1` or both. "+
		"If it is not set, a new user gets all that the server offers. "+
		"Adding one takes the user's password, the current one or a new one.",
		stringvalidator.OneOf(mongodb.ScramSHA256, mongodb.ScramSHA1))
	mechanisms.Computed, mechanisms.Validators = true, append(mechanisms.Validators, setvalidator.SizeAtLeast(1))

	return schema.Schema{
		MarkdownDescription: "A MongoDB user. It changes in place, and its open connections stay. " +
			"Destroying it takes all rights from them, and stops its running commands. " +
			"A user that is created with no password gets a random one that nobody knows, as the server demands one. " +
			"It takes the role `userAdmin` on its database, and on those of its roles.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database that the user logs in to, which is its `authSource`. "+
				"It is `$external` for one whom a certificate, LDAP, Kerberos or AWS IAM vouches for.", validUserDatabase),
			names.AttrName: attribute.RequiredString("The user's name. "+
				"For a certificate it is the subject, as in `CN=app,O=Example`.", validAccount),
			attrMechanisms: mechanisms,
			attrCustomData: jsonAttribute("A document that the server keeps with the user.", mongodb.Data),
			attrRoles:      rolesAttribute("All the roles that the user holds."),
		},
		Blocks: map[string]schema.Block{attrRestriction: restrictionBlock()},
	}
}

func (userResource) validate(ctx context.Context, config *userResourceModel) error {
	if config.Database.ValueString() == mongodb.ExternalDatabase && (!config.Password.IsNull() || !config.Mechanisms.IsNull()) {
		return report.AttributeErrorf(names.AttrDatabase,
			"a user of $external has no password and no mechanisms: something else checks who it is")
	}
	if err := mongodb.ValidatePassword(config.Password.ValueString(), convert.Strings(config.Mechanisms)); err != nil {
		return report.AttributeError(names.AttrPassword, err)
	}
	return validateRestrictions(ctx, config.Restrictions)
}

func (userResource) semanticEquality(_ *mongodb.Client, prior, next *userResourceModel) {
	keepJSON(mongodb.Data, prior.CustomData, &next.CustomData)
}

func (userResource) check(ctx context.Context, c *mongodb.Client, change framework.Change[userResourceModel]) error {
	prior, plan := change.Prior, change.Planned
	if change.Action == framework.Deleting {
		return c.CheckDropUser(ctx, prior.key())
	}
	if before := cmp.Or(prior, change.Counterpart); before != nil {
		if err := refuseLiftedRestrictions(ctx, before.Restrictions, plan.Restrictions); err != nil {
			return err
		}
	}
	if prior == nil || !convert.Known(plan.Password, plan.Roles, plan.Restrictions) {
		return nil
	}
	old, oldErr := expandUser(ctx, prior)
	user, userErr := expandUser(ctx, plan)
	password, err := passwordToSend(ctx, c, prior, plan)
	if err := cmp.Or(oldErr, userErr, err); err != nil {
		return err
	}
	return c.CheckUpdateUser(ctx, old, user, password)
}

func (userResource) find(ctx context.Context, c *mongodb.Client, model *userResourceModel) (mongodb.User, error) {
	return findUser(ctx, c, model.key())
}

func (userResource) create(ctx context.Context, c *mongodb.Client, plan *userResourceModel) error {
	user, err := expandUser(ctx, plan)
	if err != nil {
		return err
	}
	return c.CreateUser(ctx, user, plan.Password.ValueString())
}

func (userResource) update(ctx context.Context, c *mongodb.Client, prior, plan *userResourceModel) error {
	user, userErr := expandUser(ctx, plan)
	password, err := passwordToSend(ctx, c, prior, plan)
	if err := cmp.Or(userErr, err); err != nil {
		return err
	}
	return c.UpdateUser(ctx, user, password)
}

func (userResource) delete(ctx context.Context, c *mongodb.Client, state *userResourceModel) error {
	return dropUser(ctx, c, state.key())
}

// dropUser only warns of commands that it cannot stop, since keeping the user would not stop them either.
func dropUser(ctx context.Context, c *mongodb.Client, name mongodb.UserName) error {
	unstopped, err := c.DropUser(ctx, name)
	if err == nil && unstopped != nil {
		report.Warn(ctx, "MongoDB Commands May Still Be Running", "The %s is dropped and can start no command, "+
			"but any that it had started run to their end: %v. Stopping them takes the action killAnySession.",
			name, unstopped)
	}
	return err
}

func (m *userResourceModel) key() mongodb.UserName {
	return mongodb.UserName{Database: m.Database.ValueString(), Name: m.Name.ValueString()}
}

func storedPassword(user mongodb.User) secret.Stored {
	return secret.Stored{Hash: user.PasswordHash(), Salted: true, Hidden: user.PasswordHash() == ""}
}

// passwordToSend is empty unless the password is due, or a new mechanism needs it.
func passwordToSend(ctx context.Context, c *mongodb.Client, prior, plan *userResourceModel) (string, error) {
	password := plan.Password.ValueString()
	if password != "" && !plan.Password.Equal(prior.Password) {
		return password, nil
	}
	added, _ := convert.Difference(convert.Strings(prior.Mechanisms), convert.Strings(plan.Mechanisms))
	if len(added) == 0 {
		return "", nil
	}

	// As none is due, it must be the one that the user has.
	found, err := c.FindUser(ctx, plan.key())
	if err == nil && !found.HasPassword(password) {
		return "", report.AttributeError(attrMechanisms, client.Errorf(nil,
			"adding %s takes the user's password, and the configuration does not have the current one", added[0]).
			WithRemedy("Set a new password in the same apply: change password, or password_wo_version."))
	}
	return password, err
}

func expandUser(ctx context.Context, model *userResourceModel) (mongodb.User, error) {
	roles, rolesErr := expandRoleNames(ctx, model.Roles)
	restrictions, err := expandRestrictions(ctx, model.Restrictions)
	return mongodb.User{
		UserName: model.key(), Roles: roles, Restrictions: restrictions,
		Mechanisms: convert.Strings(model.Mechanisms), CustomData: model.CustomData.ValueString(),
	}, errors.Join(rolesErr, err)
}

func flattenUser(ctx context.Context, user mongodb.User, model *userResourceModel) error {
	model.Database = types.StringValue(user.Database)
	model.Name = types.StringValue(user.Name)
	model.Mechanisms = convert.OptionalSet(model.Mechanisms, user.Mechanisms)
	model.CustomData = convert.StringOrNull(user.CustomData)
	return errors.Join(
		convert.SetObjectSet(ctx, &model.Roles, flattenRoleNames(user.Roles)),
		convert.SetObjectSet(ctx, &model.Restrictions, flattenRestrictions(user.Restrictions)),
	)
}

package mysql

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hcltext"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/login"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

func validAccountName() validator.String { return attribute.Check(mysql.ValidateAccountName) }

func validObjectName() validator.String { return attribute.Check(mysql.ValidateObjectName) }

// caseless makes a string attribute one whose field is a semantic.Keyword.
func caseless(a schema.StringAttribute) schema.StringAttribute {
	a.CustomType = semantic.Type[semantic.Caseless]{}
	return a
}

func hostAttribute(description string) schema.StringAttribute {
	return caseless(attribute.String(description, mysql.AnyHost, attribute.Check(mysql.ValidateHost)))
}

// granteeModel is the user or the role that receives a privilege or a role.
type granteeModel struct {
	User types.String     `tfsdk:"user"`
	Host semantic.Keyword `tfsdk:"host"`
	Role types.String     `tfsdk:"role"`
}

// withGrantee adds the attributes of granteeModel.
func withGrantee(attributes map[string]schema.Attribute) map[string]schema.Attribute {
	attributes[attrUser] = attribute.OptionalString("The user that receives it. Set either this or `role`.",
		validAccountName(), stringvalidator.ExactlyOneOf(path.MatchRoot(attrRole)))
	attributes[attrHost] = hostAttribute("The host of `user`.")
	attributes[attrRole] = attribute.OptionalString("The role that receives it.", validAccountName())
	return attributes
}

func (m granteeModel) validate() error {
	if m.Role.ValueString() != "" && cmp.Or(m.Host.ValueString(), mysql.AnyHost) != mysql.AnyHost {
		return report.AttributeErrorf(attrHost, "a role has no host: host goes with user")
	}
	return nil
}

func (m granteeModel) isKnown() bool {
	return convert.Known(m.User, m.Host, m.Role)
}

func (m granteeModel) account() mysql.Account {
	if m.User.IsNull() {
		return mysql.RoleAccount(m.Role.ValueString())
	}
	return mysql.UserAccount(m.User.ValueString(), m.Host.ValueString())
}

// flatten fills in a listed object's grantee. One that was sought keeps the form
// that found it, since to MySQL a role is also a user at any host.
func (m *granteeModel) flatten(account mysql.Account) {
	switch {
	case !m.User.IsNull() || !m.Role.IsNull():
	case account.IsRole():
		m.Role = types.StringValue(account.Name)
	default:
		m.User, m.Host = types.StringValue(account.Name), semantic.NewKeyword(account.Host)
	}
}

// accountPath is what the account's own resource holds.
func accountPath(account mysql.Account) hold.Path {
	if account.IsRole() {
		return hold.Path{typeRole, account.Name}
	}
	return hold.Path{typeUser, account.Name, account.Host}
}

// checkAccountDelete is the check of a user's or a role's delete.
func checkAccountDelete[M any](
	ctx context.Context, c *mysql.Client, account mysql.Account, change framework.Change[M],
) error {
	if err := c.CheckDrop(ctx, account); err != nil {
		return err
	}
	if !account.IsRole() {
		if err := c.CheckEndsSessions(ctx, account); err != nil {
			return err
		}
	}
	err := checkDefinesNothing(ctx, c, account, change.ForceDestroyed, change.Replacing)
	if err != nil || !change.Replacing {
		return err
	}
	return c.CheckReplace(ctx, account)
}

// checkDefinesNothing refuses to drop an account that stored objects run as, except in the doomed databases.
// It is the plan that must fail: a trigger stops working as soon as its definer's grants are destroyed.
func checkDefinesNothing(
	ctx context.Context, c *mysql.Client, account mysql.Account, doomed []string, replacing bool,
) error {
	var objects []string
	databases, fold := slices.Clone(doomed), c.Server().FoldName
	for definition, err := range c.ListDefinitions(ctx, account) {
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(doomed, func(name string) bool { return fold(name) == definition.Database }) {
			objects, databases = append(objects, definition.String()), append(databases, definition.Database)
		}
	}
	if len(objects) == 0 {
		return nil
	}
	remedy := "Change the DEFINER of these, or drop them, first:\n\n" + report.Lines(objects)
	if !replacing {
		slices.Sort(databases)
		remedy += "\n\nIf this apply drops them too, name their databases in the provider's mysql block. " +
			"That also lets a destroy drop those with their data:\n\n  " +
			hcltext.Assignment(names.AttrForceDestroy, slices.Compact(databases))
	}
	return client.Errorf(mysql.ErrDefiner, "it is the definer of %s, which would stop working",
		report.Count(len(objects), "stored object", "stored objects")).WithRemedy("%s", remedy)
}

// dropAccount calls drop, again if the server keeps a definer whose databases are about to go.
func dropAccount(ctx context.Context, c *mysql.Client, account mysql.Account, drop func() error) error {
	if err := drop(); !errors.Is(err, mysql.ErrDefiner) {
		return err
	}
	if err := waitDefinitionsGone(ctx, c, account); err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return drop()
}

// confirmDropped takes the result of finding an account that a replacement has dropped.
func confirmDropped(account mysql.Account, findErr error) error {
	if findErr == nil {
		return stillThere("the %s is still there after the server accepted its removal", account)
	}
	return client.IgnoreNotFound(findErr)
}

// isListed leaves out built-in accounts, short-lived logins, and the provider's own, which it must not manage unawares.
func isListed(c *mysql.Client, account mysql.Account) bool {
	return !account.IsBuiltIn() && !login.IsTemporary(account.Name) && account != c.Server().Login
}

func granteeFilters() []framework.ListFilter {
	return []framework.ListFilter{
		{Name: attrUser, Description: "Lists only those of users with this name."},
		{Name: attrRole, Description: "Lists only those of this role."},
	}
}

// isListedGrantee applies granteeFilters.
func isListedGrantee(c *mysql.Client, filter framework.Filter, account mysql.Account) bool {
	sought := filter[attrUser]
	if account.IsRole() {
		sought = filter[attrRole]
	}
	return isListed(c, account) && (account.Name == sought || filter[attrUser]+filter[attrRole] == "")
}

// leaveOutOfGrantee names an extra of a grantee that the filter selects.
func leaveOutOfGrantee(ctx context.Context, c *mysql.Client, filter framework.Filter) func(mysql.Extra) {
	return func(extra mysql.Extra) {
		if isListedGrantee(c, filter, extra.Owner) {
			report.LeaveOut(ctx, "the %s has %s, which no resource can grant", extra.Owner, extra.What)
		}
	}
}

package mysql

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

const attrGrant = "grant"

// policyGrantModel is a grant block of an access policy.
type policyGrantModel struct {
	User            types.String `tfsdk:"user"`
	Host            types.String `tfsdk:"host"`
	Role            types.String `tfsdk:"role"`
	Tables          types.List   `tfsdk:"tables"`
	Except          types.Set    `tfsdk:"except"`
	Procedures      types.List   `tfsdk:"procedures"`
	Functions       types.List   `tfsdk:"functions"`
	Privileges      types.Set    `tfsdk:"privileges"`
	WithGrantOption types.Bool   `tfsdk:"with_grant_option"`
}

func policyGrantBlock() schema.Block {
	objects := func(kind string) attribute.LongSetAttribute {
		return attribute.LongStringSet("The "+kind+" that it is on, which must exist.", validObjectName())
	}
	privileges := attribute.RequiredStringSet("The privileges, in any letter case: such as `SELECT`, `ALL`, " +
		"or one on a table's columns like `SELECT (id, name)`.")
	privileges.Validators = append(privileges.Validators, setvalidator.SizeAtLeast(1))
	// A list, because the Plugin Framework takes quadratic time over a set of blocks.
	return schema.ListNestedBlock{
		MarkdownDescription: "Privileges of one user or role. Blocks add up. One that sets none of `tables`, `except`, " +
			"`procedures` and `functions` is on the whole database, including what is created in it later.",
		NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
			attrUser: attribute.OptionalString("The user that receives them. Set either this or `role`.", validAccountName()),
			attrHost: attribute.OptionalString("The host of `user`. Defaults to `\"%\"`.", attribute.Check(mysql.ValidateHost)),
			attrRole: attribute.OptionalString("The role that receives them. On MariaDB, `PUBLIC` is everyone.",
				validAccountName()),
			"tables": objects("tables and views"),
			"except": attribute.StringSet("Grants on each table and view other than these, one by one. A table that is "+
				"created later stays closed until the next apply. The plan fails if a name misses a table only by letter "+
				"case, or if a table that it named is gone and the apply would open another.", validObjectName()),
			"procedures":        objects("procedures"),
			"functions":         objects("functions"),
			attrPrivileges:      privileges,
			"with_grant_option": attribute.OptionalBool("Whether the grantee may grant them to others. Defaults to `false`."),
		}},
	}
}

func (m policyGrantModel) validate() error {
	switch {
	case convert.Known(m.User, m.Role) && m.User.IsNull() == m.Role.IsNull():
		return errors.New("set exactly one of user and role in each grant block")
	case m.Role.ValueString() != "" && cmp.Or(m.Host.ValueString(), mysql.AnyHost) != mysql.AnyHost:
		return errors.New("a role has no host: host goes with user")
	case !convert.Known(m.Tables, m.Except, m.Procedures, m.Functions):
		return nil
	case !m.Tables.IsNull() && !m.Except.IsNull():
		return errors.New("set at most one of tables and except in a grant block")
	case slices.Contains(convert.Strings(m.Tables), "*"):
		return errors.New(`"*" would be a table of that name: to grant on the whole database, leave out tables`)
	}
	texts, _ := mysql.CutGrantOption(convert.Strings(m.Privileges))
	privileges, err := mysql.ParsePrivileges(texts)
	for level, applies := range map[mysql.Level]bool{
		mysql.LevelDatabase: m.isOnDatabase(),
		mysql.LevelTable:    !m.Tables.IsNull() || !m.Except.IsNull(),
		mysql.LevelRoutine:  len(m.Procedures.Elements())+len(m.Functions.Elements()) > 0,
	} {
		if applies {
			err = cmp.Or(err, level.Check(privileges))
		}
	}
	if err != nil {
		return fmt.Errorf("in the grant block of the %s: %w", m.grantee(), err)
	}
	return nil
}

// isOnDatabase is false for an empty list of objects, as from a filter that matched nothing.
func (m policyGrantModel) isOnDatabase() bool {
	return m.Tables.IsNull() && m.Except.IsNull() && m.Procedures.IsNull() && m.Functions.IsNull()
}

func (m policyGrantModel) grantee() mysql.Account {
	if m.User.IsNull() {
		return mysql.RoleAccount(m.Role.ValueString())
	}
	return mysql.UserAccount(m.User.ValueString(), cmp.Or(m.Host.ValueString(), mysql.AnyHost))
}

func (m *policyGrantModel) objectLists() map[mysql.Kind]*types.List {
	return map[mysql.Kind]*types.List{
		mysql.KindTable: &m.Tables, mysql.KindProcedure: &m.Procedures, mysql.KindFunction: &m.Functions,
	}
}

func expandPolicyGrant(block policyGrantModel) mysql.PolicyGrant {
	texts, listsOption := mysql.CutGrantOption(convert.Strings(block.Privileges))
	privileges, _ := mysql.ParsePrivileges(texts) // Validation has reported any error.
	grant := mysql.PolicyGrant{
		Grantee: block.grantee(), EachTable: !block.Except.IsNull(), Except: convert.Strings(block.Except),
		Privileges: privileges, GrantOption: listsOption || block.WithGrantOption.ValueBool(),
	}
	if block.isOnDatabase() {
		grant.Objects = []mysql.Object{{Kind: mysql.KindDatabase}}
	}
	for kind, list := range block.objectLists() {
		for _, name := range convert.Strings(*list) {
			grant.Objects = append(grant.Objects, mysql.Object{Kind: kind, Name: name})
		}
	}
	return grant
}

func flattenPolicyGrant(grant mysql.PolicyGrant) policyGrantModel {
	block := policyGrantModel{
		Except: types.SetNull(types.StringType), Privileges: convert.Set(grant.Privileges.Strings()),
		WithGrantOption: convert.OptionalBool(types.BoolNull(), grant.GrantOption),
	}
	switch grantee := grant.Grantee; {
	case grantee.IsRole():
		block.Role = types.StringValue(grantee.Name)
	case grantee.Host == mysql.AnyHost:
		block.User = types.StringValue(grantee.Name)
	default:
		block.User, block.Host = types.StringValue(grantee.Name), types.StringValue(grantee.Host)
	}
	names := map[mysql.Kind][]string{}
	for _, object := range grant.Objects {
		names[object.Kind] = append(names[object.Kind], object.Name)
	}
	for kind, list := range block.objectLists() {
		*list = convert.LongSet(types.ListNull(types.StringType), names[kind])
	}
	return block
}

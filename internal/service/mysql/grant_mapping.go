package mysql

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

func (m *grantResourceModel) isKnown() bool {
	return m.granteeModel.isKnown() && convert.Known(m.Database, m.DatabasePattern, m.Table, m.Procedure, m.Function,
		m.Privileges, m.WithGrantOption, m.Grantable)
}

// sameTarget reports whether the server has one grant for both, however each is written.
func (m *grantResourceModel) sameTarget(c *mysql.Client, other *grantResourceModel) bool {
	fold := c.Server().FoldTarget
	return fold(m.target().Canonical()) == fold(other.target().Canonical())
}

func (m *grantResourceModel) listsGrantOption() bool {
	_, listed := mysql.CutGrantOption(convert.Strings(m.Privileges))
	return listed
}

func (m *grantResourceModel) target() mysql.Target {
	target := mysql.Target{
		Database:  m.Database.ValueString(),
		Pattern:   m.DatabasePattern.ValueString(),
		Table:     m.Table.ValueString(),
		Procedure: m.Procedure.ValueString(),
		Function:  m.Function.ValueString(),
	}
	if target.Table == "*" {
		target.Table = ""
	}
	return target
}

func expandGrant(model *grantResourceModel) (mysql.Grant, error) {
	texts, listsOption := mysql.CutGrantOption(convert.Strings(model.Privileges))
	privileges, err := mysql.ParsePrivileges(texts)
	grantable, grantableErr := expandGrantable(model.Grantable)
	return mysql.Grant{
		Grantee:          model.account(),
		Target:           model.target(),
		Privileges:       privileges,
		GrantOption:      model.WithGrantOption.ValueBool() || listsOption,
		GrantableDynamic: grantable,
	}, cmp.Or(report.AttributeError(attrPrivileges, err), report.AttributeError(attrGrantable, grantableErr))
}

// expandGrantable keeps an empty set, which names none, apart from a missing one.
func expandGrantable(set types.Set) (mysql.Privileges, error) {
	if set.IsNull() || !convert.Known(set) {
		return nil, nil
	}
	privileges, err := mysql.ParsePrivileges(convert.Strings(set))
	return append(mysql.Privileges{}, privileges...), err
}

func flattenGrant(_ context.Context, grant mysql.Grant, model *grantResourceModel) error {
	known, err := expandGrant(model)
	if err != nil {
		return err
	}
	model.flatten(grant.Grantee)
	// A target that found the grant stays, however the server normalizes it.
	if known.Target == (mysql.Target{}) {
		flattenTarget(grant.Target, model)
	}
	configured := model.WithGrantOption
	model.WithGrantOption = types.BoolValue(grant.HasGrantOption())
	if grant.PartlyGrantable() || !model.Grantable.IsNull() {
		var grantable []string
		for _, privilege := range grant.GrantableDynamic {
			grantable = append(grantable, privilege.Name)
		}
		model.WithGrantOption, model.Grantable = types.BoolValue(grant.GrantOption), convert.Set(grantable)
	}
	switch listed := model.listsGrantOption(); {
	case model.Privileges.IsNull() || !grant.Holds(known.Privileges) || listed && !model.WithGrantOption.ValueBool():
		model.Privileges = convert.Set(grant.Abridged().Strings())
	case listed && !configured.IsNull():
		model.WithGrantOption = configured
	}
	return nil
}

func flattenTarget(target mysql.Target, model *grantResourceModel) {
	model.Database = convert.StringOrNull(target.Database)
	model.DatabasePattern = convert.StringOrNull(target.Pattern)
	model.Table = convert.StringOrNull(target.Table)
	model.Procedure = semantic.Keyword{StringValue: convert.StringOrNull(target.Procedure)}
	model.Function = semantic.Keyword{StringValue: convert.StringOrNull(target.Function)}
}

package mysql

import (
	"cmp"
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/move"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

// petojuState has the attributes that matter in the state of petoju/mysql's resources.
type petojuState struct {
	Name       string   `json:"name"`
	User       string   `json:"user"`
	Host       string   `json:"host"`
	Role       string   `json:"role"`
	Roles      []string `json:"roles"`
	Database   string   `json:"database"`
	Table      string   `json:"table"`
	Privileges []string `json:"privileges"`
	RetainOld  *bool    `json:"retain_old_password"`
	Value      string   `json:"value"`
	CreateSQL  string   `json:"create_sql"`
	DeleteSQL  string   `json:"delete_sql"`
}

func moves() []move.Move {
	const forget = " Forget the old resource with a removed block that sets destroy = false."
	return []move.Move{
		move.To("mysql_database", typeDatabase, func(_ context.Context, source petojuState, model *databaseResourceModel) error {
			model.Name = types.StringValue(source.Name)
			return nil
		}),
		move.To("mysql_user", typeUser, func(_ context.Context, source petojuState, model *userResourceModel) error {
			model.Name, model.Host = types.StringValue(source.User), source.host()
			model.RetainOldPassword = types.BoolPointerValue(source.RetainOld)
			return nil
		}),
		move.To("mysql_role", typeRole, func(_ context.Context, source petojuState, model *roleResourceModel) error {
			model.Name = types.StringValue(source.Name)
			return nil
		}),
		move.To("mysql_grant", typeGrant, moveGrant),
		move.ToOneOf("mysql_grant", typeRoleMembership, "roles", grantedRoles, moveMembership),
		move.To("mysql_default_roles", typeDefaultRoles,
			func(_ context.Context, source petojuState, model *defaultRolesResourceModel) error {
				model.User, model.Host = types.StringValue(source.User), source.host()
				return nil
			}),
		move.To("mysql_global_variable", typeSetting,
			func(_ context.Context, source petojuState, model *settingResourceModel) error {
				model.Name, model.Value = semantic.NewKeyword(source.Name), semantic.New[settingRule](source.Value)
				return nil
			}),
		move.To("mysql_sql", typeSQL, func(_ context.Context, source petojuState, model *sqlResourceModel) error {
			model.Create, model.Delete = types.StringValue(source.CreateSQL), types.StringValue(source.DeleteSQL)
			return nil
		}),
		move.Impossible("mysql_user_password", "Set password_wo on the datatier_mysql_user instead."+forget),
		move.Impossible("mysql_rds_config", "Call mysql.rds_set_configuration from a datatier_mysql_sql instead."+forget),
		move.Impossible("mysql_ti_config", "TiDB is not supported: keep this resource with its provider."),
	}
}

// host applies that provider's default, which is not ours.
func (s petojuState) host() semantic.Keyword {
	return semantic.NewKeyword(cmp.Or(s.Host, "localhost"))
}

// moveGrantee ignores the host that is stored beside a role.
func (s petojuState) moveGrantee(model *granteeModel) {
	if s.Role != "" {
		model.Role = types.StringValue(s.Role)
	} else {
		model.User, model.Host = types.StringValue(s.User), s.host()
	}
}

func moveGrant(ctx context.Context, source petojuState, model *grantResourceModel) error {
	if len(source.Roles) > 0 {
		return client.Errorf(nil, "it grants roles, not privileges").WithRemedy("Move it to %s instead.", typeRoleMembership)
	}
	source.moveGrantee(&model.granteeModel)
	target := source.target()
	if target.Pattern != "" {
		report.Warn(ctx, "MySQL Grant Is on a Pattern",
			"The other provider sent the database %[1]q as a pattern, in which _ and %% are wildcards. "+
				"Set database_pattern = %[1]q to keep the grant as it is. With database instead, "+
				"the plan replaces it by one on that exact name.", target.Pattern)
	}
	flattenTarget(target, model)
	model.Privileges = convert.Set(source.Privileges)
	return nil
}

// target reads a routine from "PROCEDURE db.name", or from "PROCEDURE db" and the table.
func (s petojuState) target() mysql.Target {
	unquote := func(name string) string { return strings.Trim(name, "`") }
	kind, routine, spaced := strings.Cut(s.Database, " ")
	database, name, dotted := strings.Cut(routine, ".")
	if !dotted {
		name = s.Table
	}
	switch {
	case spaced && strings.EqualFold(kind, "PROCEDURE"):
		return mysql.Target{Database: unquote(database), Procedure: unquote(name)}
	case spaced && strings.EqualFold(kind, "FUNCTION"):
		return mysql.Target{Database: unquote(database), Function: unquote(name)}
	case s.Table != "" && s.Table != "*":
		return mysql.Target{Database: unquote(s.Database), Table: unquote(s.Table)}
	}
	if name, exact := mysql.ExactName(unquote(s.Database)); exact {
		return mysql.Target{Database: name}
	}
	return mysql.Target{Pattern: unquote(s.Database)}
}

func grantedRoles(source petojuState) ([]string, error) {
	if len(source.Roles) == 0 {
		return nil, client.Errorf(nil, "it grants privileges, not a role").WithRemedy("Move it to %s instead.", typeGrant)
	}
	return source.Roles, nil
}

func moveMembership(source petojuState, role string, model *roleMembershipResourceModel) {
	source.moveGrantee(&model.granteeModel)
	model.GrantedRole = types.StringValue(role)
}

package postgresql

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/move"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

// moves take over the state of cyrilgdn/postgresql.
func moves() []move.Move {
	return []move.Move{
		move.To("postgresql_role", typeRole, moveRole),
		move.To("postgresql_grant_role", typeRoleMembership, moveMembership),
		move.To("postgresql_database", typeDatabase, moveDatabase),
		move.To("postgresql_schema", typeSchema, moveSchema),
		move.To("postgresql_grant", typeGrant, moveGrant),
		move.To("postgresql_default_privileges", typeDefaultPrivileges, moveDefaultPrivileges),
		move.To("postgresql_extension", typeExtension, moveExtension),
		move.To("postgresql_function", typeFunction, moveFunction),
		move.To("postgresql_publication", "datatier_postgresql_publication", movePublication),
		move.To("postgresql_subscription", "datatier_postgresql_subscription", moveSubscription),
		move.To("postgresql_replication_slot", "datatier_postgresql_replication_slot", moveReplicationSlot),
		move.To("postgresql_physical_replication_slot", "datatier_postgresql_replication_slot", moveReplicationSlot),
		move.To("postgresql_server", typeForeignServer, moveForeignServer),
		move.To("postgresql_user_mapping", "datatier_postgresql_user_mapping", moveUserMapping),
		move.To("postgresql_security_label", typeSecurityLabel, moveSecurityLabel),
	}
}

type movedRole struct {
	Name             string   `json:"name"`
	Password         string   `json:"password"`
	SearchPath       []string `json:"search_path"`
	StatementTimeout int64    `json:"statement_timeout"`
	IdleTimeout      int64    `json:"idle_in_transaction_session_timeout"`
	AssumeRole       string   `json:"assume_role"`
}

// moveRole carries over the settings, because a refresh reads only those that are set.
func moveRole(_ context.Context, source movedRole, model *roleResourceModel) error {
	model.Name = types.StringValue(source.Name)
	model.Password = convert.OptionalString(model.Password, source.Password)
	model.SearchPath = convert.OptionalList(model.SearchPath, source.SearchPath)
	model.StatementTimeout = convert.OptionalDuration(model.StatementTimeout,
		time.Duration(source.StatementTimeout)*time.Millisecond)
	model.IdleInTransactionTimeout = convert.OptionalDuration(model.IdleInTransactionTimeout,
		time.Duration(source.IdleTimeout)*time.Millisecond)
	model.AssumeRole = convert.OptionalString(model.AssumeRole, source.AssumeRole)
	return nil
}

type movedMembership struct {
	Role      string `json:"role"`
	GrantRole string `json:"grant_role"`
}

func moveMembership(_ context.Context, source movedMembership, model *roleMembershipResourceModel) error {
	model.GrantedRole, model.Member = types.StringValue(source.GrantRole), types.StringValue(source.Role)
	return nil
}

type movedDatabase struct {
	Name                 string `json:"name"`
	Template             string `json:"template"`
	AlterObjectOwnership bool   `json:"alter_object_ownership"`
}

func moveDatabase(_ context.Context, source movedDatabase, model *databaseResourceModel) error {
	model.Name = types.StringValue(source.Name)
	model.AlterObjectOwnership = types.BoolValue(source.AlterObjectOwnership)
	if !strings.EqualFold(source.Template, "DEFAULT") {
		model.Template = convert.OptionalString(model.Template, source.Template)
	}
	return nil
}

type movedSchema struct {
	Database string `json:"database"`
	Name     string `json:"name"`
}

func moveSchema(_ context.Context, source movedSchema, model *schemaResourceModel) error {
	model.Database, model.Name = types.StringValue(source.Database), types.StringValue(source.Name)
	return nil
}

// movedPrivileges is the state of a grant or of default privileges.
type movedPrivileges struct {
	Database        string   `json:"database"`
	Owner           string   `json:"owner"`
	Role            string   `json:"role"`
	ObjectType      string   `json:"object_type"`
	Schema          string   `json:"schema"`
	Objects         []string `json:"objects"`
	Columns         []string `json:"columns"`
	Privileges      []string `json:"privileges"`
	WithGrantOption bool     `json:"with_grant_option"`
}

func moveGrant(_ context.Context, source movedPrivileges, model *grantResourceModel) error {
	// That provider allows a schema where it means nothing.
	if objectType := postgresql.ObjectType(source.ObjectType); objectType.InSchema() ||
		objectType == postgresql.ObjectSchema {
		model.Schema = types.StringValue(source.Schema)
	}
	model.Database = types.StringValue(source.Database)
	model.Role = types.StringValue(source.Role)
	model.ObjectType = semantic.NewKeyword(source.ObjectType)
	model.Objects = convert.LongSet(model.Objects, source.Objects)
	model.Columns = convert.OptionalSet(model.Columns, source.Columns)
	model.Privileges = convert.Set(source.Privileges)
	model.WithGrantOption = types.BoolValue(source.WithGrantOption)
	// There, a grant on columns is about one privilege, and several may share the columns.
	model.Exclusive = types.BoolValue(len(source.Columns) == 0)
	return notePrivileges(&model.Notes, model.Privileges, nil)
}

func moveDefaultPrivileges(_ context.Context, source movedPrivileges, model *defaultPrivilegesResourceModel) error {
	model.Database = types.StringValue(source.Database)
	model.Owner = types.StringValue(source.Owner)
	model.Role = types.StringValue(source.Role)
	model.ObjectType = semantic.NewKeyword(source.ObjectType)
	model.Schema = convert.OptionalString(model.Schema, source.Schema)
	model.Privileges = convert.Set(source.Privileges)
	model.WithGrantOption = types.BoolValue(source.WithGrantOption)
	return notePrivileges(&model.Notes, model.Privileges, nil)
}

// formerObject is the state of cyrilgdn/postgresql's types for objects in a database, as far as a refresh
// cannot tell it.
// Where it has no database the object is in the provider's own, and the refresh records that.
type formerObject struct {
	Database      string                `json:"database"`
	Schema        string                `json:"schema"`
	Name          string                `json:"name"`
	CreateCascade bool                  `json:"create_cascade"`
	DropCascade   bool                  `json:"drop_cascade"`
	Conninfo      *string               `json:"conninfo"`
	CreateSlot    *bool                 `json:"create_slot"`
	ServerName    string                `json:"server_name"`
	UserName      string                `json:"user_name"`
	ObjectType    string                `json:"object_type"`
	ObjectName    string                `json:"object_name"`
	LabelProvider string                `json:"label_provider"`
	Options       map[string]string     `json:"options"`
	Args          []postgresql.Argument `json:"arg"`
}

func moveExtension(_ context.Context, former formerObject, model *extensionResourceModel) error {
	model.Database, model.Name = types.StringValue(former.Database), types.StringValue(former.Name)
	model.CreateCascade, model.DropCascade = types.BoolValue(former.CreateCascade), types.BoolValue(former.DropCascade)
	return nil
}

func moveFunction(_ context.Context, former formerObject, model *functionResourceModel) error {
	for i, argument := range former.Args {
		former.Args[i].Mode = strings.ToUpper(argument.Mode)
	}
	model.Database, model.Name = types.StringValue(former.Database), types.StringValue(former.Name)
	model.Schema = types.StringValue(cmp.Or(former.Schema, model.Schema.ValueString()))
	model.ArgumentTypes = convert.List(postgresql.InputTypes(former.Args))
	model.DropCascade = types.BoolValue(former.DropCascade)
	return nil
}

func movePublication(_ context.Context, former formerObject, model *publicationResourceModel) error {
	model.Database, model.Name = types.StringValue(former.Database), types.StringValue(former.Name)
	return nil
}

func moveSubscription(_ context.Context, former formerObject, model *subscriptionResourceModel) error {
	model.Database, model.Name = types.StringValue(former.Database), types.StringValue(former.Name)
	model.Conninfo = types.StringPointerValue(former.Conninfo)
	if former.CreateSlot != nil {
		model.CreateSlot = types.BoolValue(*former.CreateSlot)
	}
	return nil
}

func moveReplicationSlot(_ context.Context, former formerObject, model *replicationSlotResourceModel) error {
	model.Name = types.StringValue(former.Name)
	return nil
}

func moveForeignServer(_ context.Context, former formerObject, model *foreignServerResourceModel) error {
	model.Name, model.DropCascade = types.StringValue(former.ServerName), types.BoolValue(former.DropCascade)
	return nil
}

// moveUserMapping keeps the options, which the refresh may not be able to read.
func moveUserMapping(_ context.Context, former formerObject, model *userMappingResourceModel) error {
	model.ForeignServer, model.Role = types.StringValue(former.ServerName), types.StringValue(former.UserName)
	model.Password = convert.OptionalString(model.Password, former.Options[postgresql.PasswordOption])
	delete(former.Options, postgresql.PasswordOption)
	model.Options = convert.OptionalMap(model.Options, former.Options)
	return nil
}

// moveSecurityLabel takes a bare name to be in public, where the usual search path found it.
func moveSecurityLabel(_ context.Context, former formerObject, model *securityLabelResourceModel) error {
	objectType := strings.ToLower(strings.ReplaceAll(former.ObjectType, " ", "_"))
	kind, known := postgresql.LabelKinds[objectType]
	if !known || kind.IsColumn || kind.IsRoutine {
		return client.Errorf(nil, "its state does not say enough about the %s that has the label", former.ObjectType).
			WithRemedy(
				"Forget it with a removed block that sets destroy = false, and declare the label anew: that simply sets it.")
	}
	model.ObjectType, model.ObjectName = semantic.NewKeyword(objectType), types.StringValue(former.ObjectName)
	model.LabelProvider = types.StringValue(former.LabelProvider)
	if kind.InSchema {
		model.Schema = types.StringValue("public")
	}
	return nil
}

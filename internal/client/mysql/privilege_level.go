package mysql

import (
	"fmt"
	"slices"
	"strings"
)

// Level is a kind of object that privileges are granted on.
type Level string

// The levels.
const (
	LevelGlobal   Level = "server"
	LevelDatabase Level = "database"
	LevelTable    Level = "table"
	LevelRoutine  Level = "routine"
)

// Check reports a privilege that no server has at this level.
func (l Level) Check(privileges Privileges) error {
	for _, privilege := range privileges {
		if privilege.Column != "" && l != LevelTable {
			return fmt.Errorf("%s on columns needs a table", privilege.Name)
		}
		if privilege.Name != privilegeAll && !l.allows(privilege.Name) {
			return fmt.Errorf("%s is not a privilege on a %s", privilege.Name, l)
		}
	}
	return nil
}

func (l Level) allows(name string) bool {
	if l == LevelGlobal {
		return true
	}
	static, _ := findStatic(name)
	return static.narrowest == l || l == LevelDatabase && (static.narrowest == LevelTable || static.narrowest == LevelRoutine)
}

// staticPrivilege is a privilege that is built into a server. MySQL's others are
// dynamic: they are global, and each has a grant option of its own.
type staticPrivilege struct {
	name string
	// column holds it in mysql.user and mysql.db.
	column    string
	narrowest Level
}

// staticPrivileges are in the order of the bits that MariaDB keeps global privileges in.
// The last two are MySQL's alone.
var staticPrivileges = []staticPrivilege{
	{"SELECT", "Select_priv", LevelTable},
	{"INSERT", "Insert_priv", LevelTable},
	{"UPDATE", "Update_priv", LevelTable},
	{"DELETE", "Delete_priv", LevelTable},
	{"CREATE", "Create_priv", LevelTable},
	{"DROP", "Drop_priv", LevelTable},
	{"RELOAD", "Reload_priv", LevelGlobal},
	{"SHUTDOWN", "Shutdown_priv", LevelGlobal},
	{"PROCESS", "Process_priv", LevelGlobal},
	{"FILE", "File_priv", LevelGlobal},
	{privilegeGrantOption, "Grant_priv", LevelTable},
	{"REFERENCES", "References_priv", LevelTable},
	{"INDEX", "Index_priv", LevelTable},
	{"ALTER", "Alter_priv", LevelTable},
	{"SHOW DATABASES", "Show_db_priv", LevelGlobal},
	{"SUPER", "Super_priv", LevelGlobal},
	{"CREATE TEMPORARY TABLES", "Create_tmp_table_priv", LevelDatabase},
	{"LOCK TABLES", "Lock_tables_priv", LevelDatabase},
	{"EXECUTE", "Execute_priv", LevelRoutine},
	{"REPLICATION SLAVE", "Repl_slave_priv", LevelGlobal},
	{"REPLICATION CLIENT", "Repl_client_priv", LevelGlobal},
	{"CREATE VIEW", "Create_view_priv", LevelTable},
	{"SHOW VIEW", "Show_view_priv", LevelTable},
	{"CREATE ROUTINE", "Create_routine_priv", LevelDatabase},
	{"ALTER ROUTINE", "Alter_routine_priv", LevelRoutine},
	{"CREATE USER", "Create_user_priv", LevelGlobal},
	{"EVENT", "Event_priv", LevelDatabase},
	{"TRIGGER", "Trigger_priv", LevelTable},
	{"CREATE TABLESPACE", "Create_tablespace_priv", LevelGlobal},
	{"DELETE HISTORY", "Delete_history_priv", LevelTable},
	{"SET USER", "", LevelGlobal},
	{"FEDERATED ADMIN", "", LevelGlobal},
	{"CONNECTION ADMIN", "", LevelGlobal},
	{"READ_ONLY ADMIN", "", LevelGlobal},
	{"REPLICATION SLAVE ADMIN", "", LevelGlobal},
	{"REPLICATION MASTER ADMIN", "", LevelGlobal},
	{"BINLOG ADMIN", "", LevelGlobal},
	{"BINLOG REPLAY", "", LevelGlobal},
	{"SLAVE MONITOR", "", LevelGlobal},
	{"SHOW CREATE ROUTINE", "Show_create_routine_priv", LevelRoutine},
	{"CREATE ROLE", "Create_role_priv", LevelGlobal},
	{"DROP ROLE", "Drop_role_priv", LevelGlobal},
}

func findStatic(name string) (staticPrivilege, bool) {
	index := slices.IndexFunc(staticPrivileges, func(static staticPrivilege) bool { return static.name == name })
	if index < 0 {
		return staticPrivilege{}, false
	}
	return staticPrivileges[index], true
}

func isDynamic(privilege Privilege) bool {
	_, static := findStatic(privilege.Name)
	return !static
}

func isStatic(privilege Privilege) bool {
	return !isDynamic(privilege)
}

// heldPrivileges is the expression that lists, with commas, the static privileges
// in a row of accountTable or of mysql.db.
func (s *Server) heldPrivileges(level Level) string {
	var bits, columns []string
	for _, static := range staticPrivileges {
		known := static.name == privilegeGrantOption || slices.Contains(s.privileges, static.name)
		if !known || !level.allows(static.name) {
			bits = append(bits, "NULL")
			continue
		}
		bits = append(bits, "'"+static.name+"'")
		columns = append(columns, "IF("+static.column+" = 'Y', '"+static.name+"', NULL)")
	}
	if s.MariaDB && level == LevelGlobal {
		return "MAKE_SET(CAST(COALESCE(JSON_VALUE(Priv, '$.access'), 0) AS UNSIGNED), " + strings.Join(bits, ", ") + ")"
	}
	return "CONCAT_WS(',', " + strings.Join(columns, ", ") + ")"
}

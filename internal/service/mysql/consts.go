package mysql

const (
	attrAuthPlugin      = "auth_plugin"
	attrAuthString      = "auth_string"
	attrDatabasePattern = "database_pattern"
	attrFunction        = "function"
	attrGrantable       = "grantable_dynamic_privileges"
	attrGrantedRole     = "granted_role"
	attrHost            = "host"
	attrNames           = "names"
	attrPasswordAsText  = "send_password_as_text"
	attrPasswordHash    = "password_hash"
	attrPattern         = "pattern"
	attrPrivileges      = "privileges"
	attrProcedure       = "procedure"
	attrRole            = "role"
	attrRoles           = "roles"
	attrTable           = "table"
	attrTLSOption       = "tls_option"
	attrUser            = "user"
	attrValue           = "value"
)

const (
	typeAccessPolicy   = "datatier_mysql_access_policy"
	typeDatabase       = "datatier_mysql_database"
	typeDefaultRoles   = "datatier_mysql_default_roles"
	typeGrant          = "datatier_mysql_grant"
	typeRole           = "datatier_mysql_role"
	typeRoleMembership = "datatier_mysql_role_membership"
	typeSetting        = "datatier_mysql_setting"
	typeSQL            = "datatier_mysql_sql"
	typeUser           = "datatier_mysql_user"
)

// everyName is the LIKE pattern that matches all.
const everyName = "%"

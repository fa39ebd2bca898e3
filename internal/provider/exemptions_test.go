package provider_test

const (
	script      = "it is the user's own statements, so there is no object to name or find"
	withParent  = "it goes with the test's database, vhost or bucket, which is swept"
	withAccount = "it goes with the test's account, which is swept"
	restored    = "it has no name of a test's own, so its test restores it"
	alwaysThere = "the server always has it; its test changes it by hand instead"
)

// exemptions gives the reason for each rule that a type does not keep.
var exemptions = map[string]string{
	"etcd_auth: sweeper":         "its tests start servers of their own",
	"etcd_auth: test_disappears": alwaysThere,

	"mysql_access_policy: sweeper":   withAccount,
	"mysql_role_members: sweeper":    withAccount,
	"mysql_default_roles: sweeper":   withAccount,
	"mysql_grant: sweeper":           withAccount,
	"mysql_role_membership: sweeper": withAccount,
	"mysql_setting: sweeper":         restored,
	"mysql_sql: identity":            script,
	"mysql_sql: import":              script,
	"mysql_sql: list resource":       script,
	"mysql_sql: sweeper":             script,

	"postgresql_access_policy: sweeper":      withParent,
	"postgresql_default_privileges: sweeper": withAccount,
	"postgresql_extension: sweeper":          withParent,
	"postgresql_foreign_server: sweeper":     withParent,
	"postgresql_function: sweeper":           withParent,
	"postgresql_grant: sweeper":              withAccount,
	"postgresql_policy: sweeper":             withParent,
	"postgresql_publication: sweeper":        withParent,
	"postgresql_role_members: sweeper":       withAccount,
	"postgresql_role_membership: sweeper":    withAccount,
	"postgresql_row_security: sweeper":       withParent,
	"postgresql_security_label: sweeper":     withParent,
	"postgresql_setting: sweeper":            restored,
	"postgresql_sql: identity":               script,
	"postgresql_sql: import":                 script,
	"postgresql_sql: list resource":          script,
	"postgresql_sql: sweeper":                script,
	"postgresql_user_mapping: sweeper":       withParent,

	"rabbitmq_access_policy: sweeper":    withParent,
	"rabbitmq_binding: sweeper":          withParent,
	"rabbitmq_permission: sweeper":       withAccount,
	"rabbitmq_topic_permission: sweeper": withAccount,

	"s3_bucket_cors: sweeper":      withParent,
	"s3_bucket_lifecycle: sweeper": withParent,
	"s3_bucket_policy: sweeper":    withParent,
	"s3_object: sweeper":           withParent,

	"valkey_setting: sweeper":         restored,
	"valkey_setting: test_disappears": alwaysThere,
}

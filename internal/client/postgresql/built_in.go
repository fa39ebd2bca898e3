package postgresql

import "regexp"

// Cloud services make these with ordinary statements, so only their names tell them from a user's.
// The patterns mean the same to Go and to the server.
const (
	cloudRoles = "^(rds(admin|proxyadmin|repladmin|topmgr|writeforwarduser)" +
		"|rds_(ad|extension|iam|password|replication|reserved|superuser)" +
		"|(cloudsql|alloydb)[a-z]+|azure_(pg_admin|superuser)|azuresu|cloud_admin|neon_(service|superuser)|supabase_[a-z_]+)$"
	cloudDatabases = "^(rdsadmin|cloudsqladmin|alloydb(admin|metadata)|azure_(maintenance|sys)|_supabase)$"

	// builtInRole is a condition on a row r of pg_roles, and builtInDatabase on a row d of pg_database.
	builtInRole     = "(r.oid < " + firstUserOID + " OR r.rolname ~ '" + cloudRoles + "')"
	builtInDatabase = "(d.oid < " + firstUserOID + " OR d.datname ~ '" + cloudDatabases + "')"
)

var (
	// IsCloudRole reports whether a name is that of a cloud service's own role.
	IsCloudRole = regexp.MustCompile(cloudRoles).MatchString
	// IsCloudDatabase reports whether a name is that of a cloud service's own database.
	IsCloudDatabase = regexp.MustCompile(cloudDatabases).MatchString
)

package mysql

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
)

// cloudPrivileges are what the managed services give their administrator on either server.
const cloudPrivileges = "SELECT, INSERT, UPDATE, DELETE, CREATE, DROP, RELOAD, PROCESS, REFERENCES, INDEX, ALTER, " +
	"SHOW DATABASES, CREATE TEMPORARY TABLES, LOCK TABLES, EXECUTE, REPLICATION SLAVE, REPLICATION CLIENT, " +
	"CREATE VIEW, SHOW VIEW, CREATE ROUTINE, ALTER ROUTINE, CREATE USER, EVENT, TRIGGER"

// CreateAdministrator has root create an account like a cloud's administrator,
// who lacks SUPER, and returns its URL.
func CreateAdministrator(ctx context.Context, rootURL, name string) (string, error) {
	db, err := Open(rootURL)
	if err != nil {
		return "", err
	}
	defer db.Close()

	var mariaDB bool
	if err := db.QueryRowContext(ctx, "SELECT VERSION() LIKE '%MariaDB%'").Scan(&mariaDB); err != nil {
		return "", err
	}
	extra := "ROLE_ADMIN, SYSTEM_VARIABLES_ADMIN, CONNECTION_ADMIN"
	if mariaDB {
		extra = "DELETE HISTORY, CONNECTION ADMIN"
	}
	password := rand.Text()
	statements := fmt.Sprintf("CREATE USER ? IDENTIFIED BY ?; GRANT %s, %s ON *.* TO ? WITH GRANT OPTION",
		cloudPrivileges, extra)
	if _, err := db.ExecContext(ctx, statements, name, password, name); err != nil {
		return "", err
	}
	address, err := url.Parse(rootURL)
	if err != nil {
		return "", err
	}
	address.User = url.UserPassword(name, password)
	return address.String(), nil
}

package mysql

import (
	"database/sql"
	"fmt"
	"regexp"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// AnyHost is the host of an account that may log in from anywhere, and of MySQL's roles.
const AnyHost = "%"

// Account is a user or a role.
type Account struct {
	Name string
	// Host is in lower case, as the server stores it. A role has none.
	Host string
}

// UserAccount returns a user's account.
func UserAccount(name, host string) Account {
	return Account{Name: name, Host: strings.ToLower(host)}
}

// RoleAccount returns a role's account.
func RoleAccount(name string) Account {
	return Account{Name: name}
}

// IsRole reports whether the account is a role.
func (a Account) IsRole() bool {
	return a.Host == ""
}

func (a Account) String() string {
	if a.IsRole() {
		return fmt.Sprintf("role %q", a.Name)
	}
	return fmt.Sprintf("user %q", a.Name+"@"+a.Host)
}

// builtInAccounts are those of the servers and their packages, then of Amazon RDS, Google Cloud SQL and Azure.
var builtInAccounts = regexp.MustCompile(`^(|root|mysql\.(infoschema|session|sys)|mariadb\.sys|debian-sys-maint|` +
	`rds(admin|proxyadmin|repladmin|repladmin_priv_checks_user|writeforwarduser|_superuser_role)|` +
	`AWS_(BEDROCK|COMPREHEND|LAMBDA|LOAD_S3|SAGEMAKER|SELECT_S3)_ACCESS|azure_superuser|cloudiamgroup|` +
	`cloudsql(applier|export|import|observabilityadmin|oneshot|readonly|replica|replicaindex|superuser))$`)

// IsBuiltIn reports whether the server, its packager or its cloud made the account.
func (a Account) IsBuiltIn() bool {
	return builtInAccounts.MatchString(a.Name) || a == UserAccount("mysql", "localhost")
}

func (a Account) quoted() string {
	if a.IsRole() {
		return identifier(a.Name)
	}
	return identifier(a.Name) + "@" + identifier(a.Host)
}

// namesOf quotes the accounts' names, for IN.
func namesOf(accounts []Account) string {
	return literals(accounts, func(account Account) string { return account.Name })
}

func scanAccount(rows *sql.Rows) (account Account, err error) {
	err = rows.Scan(&account.Name, &account.Host)
	return account, err
}

// isPublic reports whether the account is MariaDB's grantee that stands for everyone.
func (s *Server) isPublic(account Account) bool {
	return s.MariaDB && account == RoleAccount("PUBLIC")
}

// stored returns an account as the grant tables hold it.
func (s *Server) stored(account Account) Account {
	if account.IsRole() && !s.MariaDB {
		account.Host = AnyHost
	}
	return account
}

// matches is the condition for one account's rows in a grant table.
func (s *Server) matches(account Account) string {
	return "User = " + literal(account.Name) + " AND Host = " + literal(s.stored(account).Host)
}

// accountTable is the table with one row for each user and role.
func (s *Server) accountTable() string {
	if s.MariaDB {
		return "mysql.global_priv"
	}
	return "mysql.user"
}

// isRole is the condition for roles in accountTable. MySQL has no such mark: its
// roles are the accounts that are as CREATE ROLE leaves them.
func (s *Server) isRole() string {
	if s.MariaDB {
		return "(Host = '')"
	}
	return "(Host = '%' AND account_locked = 'Y' AND password_expired = 'Y' AND COALESCE(authentication_string, '') = '')"
}

// accountColumns selects an Account from accountTable.
func (s *Server) accountColumns() string {
	return "User, IF(" + s.isRole() + ", '', Host)"
}

// everyAccount is the condition for all accounts but MySQL users with an empty host, which no Account can name.
func (s *Server) everyAccount() string {
	if s.MariaDB {
		return "TRUE"
	}
	return "Host <> ''"
}

func missing(account Account) error {
	return client.Errorf(client.ErrNotFound, "%s does not exist", account)
}

// takenOn explains the server's "Operation CREATE USER failed".
func takenOn(err error) error {
	if hasCode(err, codeAccountOperation) {
		return restate(err, client.ErrAlreadyExists,
			"The name is taken. On MySQL, a role and a user at host % cannot share one.")
	}
	return err
}

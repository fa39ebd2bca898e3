package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// What a user's connections must offer.
const (
	TLSNone      = "NONE"
	TLSAny       = "SSL"
	TLSX509      = "X509"
	TLSSpecified = "SPECIFIED"
)

// DefaultLifetime leaves the expiry of a user's password to the server's setting.
const DefaultLifetime = -1

// UnboundedLock is the LockDays of a user who stays blocked.
const UnboundedLock = -1

// User is an account that logs in.
type User struct {
	Account
	UserOptions
	// Plugin authenticates the user.
	Plugin string
	// AuthString is what the plugin stores: a password's hash, which may be any bytes, or its own text.
	AuthString string
	// HasOldPassword is set while MySQL also accepts the previous password.
	HasOldPassword  bool
	PasswordExpired bool

	// methods are a MariaDB user's alternatives, in which an empty one stands for Plugin.
	methods []authMethod
}

// UserOptions are the settings of a user, other than how it authenticates.
type UserOptions struct {
	TLS    TLSRequirement
	Limits Limits
	Locked bool
	// PasswordLifetime is in days. Zero is for ever.
	PasswordLifetime int64
	// Comment is MySQL's alone.
	Comment string
	// FailedLogins in a row block the user for LockDays, or with UnboundedLock until it is unlocked.
	// They are MySQL's alone. A write leaves alone one that is not valid.
	FailedLogins, LockDays sql.Null[int64]
}

// TLSRequirement says how a user must connect. The details go with TLSSpecified.
type TLSRequirement struct {
	Kind, Cipher, Issuer, Subject string
}

// Limits bound what a user may use. Zero is no limit.
type Limits struct {
	QueriesPerHour, UpdatesPerHour, ConnectionsPerHour, Connections int64
	// StatementTime is MariaDB's alone.
	StatementTime time.Duration
}

type authMethod struct {
	Plugin     string `json:"plugin"`
	AuthString string `json:"authentication_string"`
}

// Secrets returns all that the user's passwords are checked against, apart from MySQL's old one.
func (u User) Secrets() string {
	secrets := u.AuthString
	for _, other := range u.methods {
		if other.isPassword() {
			secrets += other.AuthString
		}
	}
	return secrets
}

func (m authMethod) isPassword() bool { return TakesPassword(m.Plugin) }

// ListUsers lists all users.
func (c *Client) ListUsers(ctx context.Context) client.Listing[User] {
	return c.users(ctx, query, c.Server().everyAccount())
}

// FindUser returns a user. A role is none.
func (c *Client) FindUser(ctx context.Context, account Account) (User, error) {
	return client.First(c.users(ctx, lookup, c.Server().matches(account)), account.String())
}

func (c *Client) users(ctx context.Context, read reader[User], condition string) client.Listing[User] {
	server := c.Server()
	columns, scan := mysqlUserColumns, scanMySQLUser
	if server.MariaDB {
		columns, scan = "Priv", scanMariaDBUser
	}
	return read(ctx, c, fmt.Sprintf("SELECT %s, %s FROM %s WHERE NOT %s AND %s",
		server.accountColumns(), columns, server.accountTable(), server.isRole(), condition), scan)
}

const mysqlUserColumns = `plugin, CAST(COALESCE(authentication_string, '') AS BINARY),
	ELT(ssl_type + 0, 'NONE', 'SSL', 'X509', 'SPECIFIED'), ssl_cipher, x509_issuer, x509_subject,
	max_questions, max_updates, max_connections, max_user_connections,
	account_locked = 'Y', password_expired = 'Y', COALESCE(password_lifetime, -1),
	COALESCE(User_attributes->>'$.metadata.comment', ''), User_attributes->'$.additional_password' IS NOT NULL,
	COALESCE(User_attributes->>'$.Password_locking.failed_login_attempts', 0),
	COALESCE(User_attributes->>'$.Password_locking.password_lock_time_days', 0)`

func scanMySQLUser(rows *sql.Rows) (user User, err error) {
	err = rows.Scan(&user.Name, &user.Host, &user.Plugin, &user.AuthString,
		&user.TLS.Kind, &user.TLS.Cipher, &user.TLS.Issuer, &user.TLS.Subject,
		&user.Limits.QueriesPerHour, &user.Limits.UpdatesPerHour, &user.Limits.ConnectionsPerHour, &user.Limits.Connections,
		&user.Locked, &user.PasswordExpired, &user.PasswordLifetime, &user.Comment, &user.HasOldPassword,
		&user.FailedLogins, &user.LockDays)
	return user, err
}

// mariaDBUser is the document that MariaDB keeps for an account.
type mariaDBUser struct {
	authMethod
	Methods            []authMethod `json:"auth_or"`
	TLSKind            int          `json:"ssl_type"`
	Cipher             string       `json:"ssl_cipher"`
	Issuer             string       `json:"x509_issuer"`
	Subject            string       `json:"x509_subject"`
	QueriesPerHour     int64        `json:"max_questions"`
	UpdatesPerHour     int64        `json:"max_updates"`
	ConnectionsPerHour int64        `json:"max_connections"`
	Connections        int64        `json:"max_user_connections"`
	StatementSeconds   float64      `json:"max_statement_time"`
	Locked             bool         `json:"account_locked"`
	PasswordChanged    int64        `json:"password_last_changed"`
	PasswordLifetime   int64        `json:"password_lifetime"`
}

func scanMariaDBUser(rows *sql.Rows) (User, error) {
	var (
		account  Account
		document []byte
	)
	if err := rows.Scan(&account.Name, &account.Host, &document); err != nil {
		return User{}, err
	}
	stored := mariaDBUser{PasswordChanged: -1, PasswordLifetime: DefaultLifetime}
	if err := json.Unmarshal(document, &stored); err != nil {
		return User{}, fmt.Errorf("decoding %s: %w", account, err)
	}
	kinds := []string{TLSNone, TLSAny, TLSX509, TLSSpecified}
	kind := kinds[min(max(stored.TLSKind, 0), len(kinds)-1)]
	return User{
		Account: account, Plugin: cmp.Or(stored.Plugin, pluginNative), AuthString: stored.AuthString,
		PasswordExpired: stored.PasswordChanged == 0, methods: stored.Methods,
		UserOptions: UserOptions{
			TLS: TLSRequirement{Kind: kind, Cipher: stored.Cipher, Issuer: stored.Issuer, Subject: stored.Subject},
			Limits: Limits{
				QueriesPerHour: stored.QueriesPerHour, UpdatesPerHour: stored.UpdatesPerHour,
				ConnectionsPerHour: stored.ConnectionsPerHour, Connections: stored.Connections,
				StatementTime: time.Duration(math.Round(stored.StatementSeconds*1e6)) * time.Microsecond,
			},
			Locked: stored.Locked, PasswordLifetime: stored.PasswordLifetime,
		},
	}, nil
}

// DropUser drops a user with its grants. Its connections stay open, so it reports whether there may be any.
func (c *Client) DropUser(ctx context.Context, account Account) (mayBeConnected bool, err error) {
	if err := c.CheckDrop(ctx, account); err != nil {
		return false, err
	}
	c.naming.RLock()
	defer c.naming.RUnlock()
	return c.execRemoval(ctx, account, "DROP USER IF EXISTS "+account.quoted())
}

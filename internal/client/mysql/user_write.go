package mysql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Credential says how a user is to authenticate. The zero value changes nothing.
type Credential struct {
	// Plugin is by default the user's present one, or for a new user the server's usual one.
	Plugin string
	// Password is hashed here, unless AsText is set.
	Password string
	AsText   bool
	// AuthString is stored as it is, in place of a password.
	AuthString string
	// RetainOld keeps the present password working beside a new one, and DiscardOld ends that.
	RetainOld, DiscardOld bool
}

// DefaultUserOptions are those of a user that was created with none.
func DefaultUserOptions() UserOptions {
	return UserOptions{TLS: TLSRequirement{Kind: TLSNone}, PasswordLifetime: DefaultLifetime}
}

// CheckUser reports what the server cannot do for a user.
func (s *Server) CheckUser(options UserOptions, credential Credential) error {
	switch {
	case s.MariaDB && credential.RetainOld:
		return client.Errorf(client.ErrUnsupported, "keeping an old password is not supported by MariaDB").
			WithRemedy("Unset retain_old_password, and rotate between two users instead.")
	case s.MariaDB && options.Comment != "":
		return client.Errorf(client.ErrUnsupported, "a user's description is not supported by MariaDB").
			WithRemedy("Unset description.")
	case s.MariaDB && (options.FailedLogins.V != 0 || options.LockDays.V != 0):
		return client.Errorf(client.ErrUnsupported, "blocking one user after failed logins is not supported by MariaDB").
			WithRemedy("Unset failed_login_attempts and password_lock_days. " +
				"The setting max_password_errors applies to all users.")
	case !s.MariaDB && options.Limits.StatementTime != 0:
		return client.Errorf(client.ErrUnsupported, "a user's time limit for statements is not supported by MySQL").
			WithRemedy("Unset max_statement_time. The setting max_execution_time limits all users' queries.")
	}
	return nil
}

// CheckPlugin refuses an authentication plugin that comes with some servers and that this one lacks.
// Any other may yet be installed by the same run.
func (c *Client) CheckPlugin(ctx context.Context, plugin string) error {
	if !slices.Contains([]string{pluginCachingSHA2, pluginSHA256, pluginNative}, strings.ToLower(plugin)) {
		return nil
	}
	active, err := queryValue[bool](ctx, c, "SELECT COUNT(*) > 0 FROM information_schema.PLUGINS "+
		"WHERE PLUGIN_STATUS = 'ACTIVE' AND PLUGIN_NAME = "+literal(plugin))
	if err != nil || active {
		return err
	}
	return client.Errorf(client.ErrUnsupported, "this server, %s, does not have the plugin %s loaded",
		c.Server().Product, plugin).
		WithRemedy("Leave out auth_plugin, or have the server load the plugin.")
}

// CreateUser creates a user. One that is given no secret gets a password that nobody knows.
func (c *Client) CreateUser(ctx context.Context, account Account, options UserOptions, credential Credential) error {
	server := c.Server()
	if err := server.CheckUser(options, credential); err != nil {
		return err
	}
	// At the next login the server would prefer a narrower host, if it matched.
	if account.Name == server.Login.Name && account != server.Login && account.Host != AnyHost {
		return ownAccessError("a second account with the provider's name", server.Login)
	}
	method, err := server.authentication(server.firstCredential(credential))
	if err != nil {
		return err
	}
	statement := "CREATE USER " + account.quoted() + " IDENTIFIED WITH " + method + options.changesFrom(DefaultUserOptions())
	return takenOn(explainSecret(c.exec(ctx, statement)))
}

// firstCredential fills in what a new user gets by default.
func (s *Server) firstCredential(credential Credential) Credential {
	if credential.Plugin == "" {
		credential.Plugin = pluginCachingSHA2
		if s.MariaDB {
			credential.Plugin = pluginNative
		}
	}
	if credential.Password == "" && credential.AuthString == "" && TakesPassword(credential.Plugin) {
		credential.Password = randomPassword()
	}
	return credential
}

// ResetUser gives a user the options and the one password that CreateUser would. Its grants and roles stay.
func (c *Client) ResetUser(ctx context.Context, account Account, options UserOptions, credential Credential) error {
	options.FailedLogins.Valid, options.LockDays.Valid = true, true
	credential.RetainOld, credential.DiscardOld = false, true
	return c.AlterUser(ctx, account, options, c.Server().firstCredential(credential))
}

// AlterUser changes what differs. It is safe to repeat, also when it keeps the old password.
func (c *Client) AlterUser(ctx context.Context, account Account, options UserOptions, credential Credential) error {
	statements, reidentifies, err := c.planAlterUser(ctx, account, options, credential)
	if err != nil {
		return err
	}
	err = c.exec(ctx, statements...)
	if c.Server().MariaDB && reidentifies && hasCode(err, codeAccountOperation) {
		return restate(err, nil, "MariaDB says this when the plugin is not loaded, and when its password policy refuses "+
			"the password. A policy refuses every hash: set send_password_as_text.")
	}
	return explainSecret(err)
}

// CheckAlterUser reports why AlterUser would refuse, and writes nothing.
func (c *Client) CheckAlterUser(ctx context.Context, account Account, options UserOptions, credential Credential) error {
	_, _, err := c.planAlterUser(ctx, account, options, credential)
	return err
}

func (c *Client) planAlterUser(
	ctx context.Context, account Account, options UserOptions, credential Credential,
) (statements []string, reidentifies bool, err error) {
	server := c.Server()
	if err := server.CheckUser(options, credential); err != nil {
		return nil, false, err
	}
	current, err := c.FindUser(ctx, account)
	if err != nil {
		return nil, false, err
	}
	if credential, err = acrossPlugins(current, credential); err != nil {
		return nil, false, err
	}
	identified, err := server.reidentify(current, credential)
	if err != nil {
		return nil, false, err
	}
	reidentifies = identified != ""
	if !reidentifies && current.opensWith(options) {
		return nil, false, client.Errorf(nil, "the user has no password, so with no lock and no demand for a certificate "+
			"anyone could log in").
			WithRemedy("Keep locked and the tls_ arguments as the server has them, or give the user a password in the " +
				"same change. After an import, that takes a second value of password_wo_version.")
	}
	if err := c.checkOwnUser(ctx, current, options, credential, reidentifies); err != nil {
		return nil, false, err
	}

	if changes := identified + options.changesFrom(current.UserOptions); changes != "" {
		statements = append(statements, "ALTER USER "+account.quoted()+changes)
	}
	if credential.DiscardOld && current.HasOldPassword {
		statements = append(statements, "ALTER USER "+account.quoted()+" DISCARD OLD PASSWORD")
	}
	return statements, reidentifies, nil
}

// acrossPlugins allows for a change of plugin, through which MySQL keeps no old password.
func acrossPlugins(current User, credential Credential) (Credential, error) {
	if !credential.RetainOld || credential.Plugin == "" || strings.EqualFold(credential.Plugin, current.Plugin) {
		return credential, nil
	}
	credential.RetainOld = false
	if current.HasOldPassword ||
		TakesPassword(current.Plugin) && !passwordMatches(current.Plugin, current.AuthString, credential.Password) {
		return credential, client.Errorf(nil, "the server cannot keep an old password through a change of plugin").
			WithRemedy("Change auth_plugin apart from a rotation, or set retain_old_password = false.")
	}
	return credential, nil
}

// opensWith reports whether the options take away all that keeps the empty password from opening the user.
func (u User) opensWith(options UserOptions) bool {
	guards := func(o UserOptions) bool { return o.Locked || o.TLS.needsCertificate() }
	return TakesPassword(u.Plugin) && u.AuthString == "" && guards(u.UserOptions) && !guards(options)
}

// reidentify returns the clause that gives a user a credential, or nothing if it has it.
func (s *Server) reidentify(current User, credential Credential) (string, error) {
	statesAuthString := credential.AuthString != "" || credential.Plugin != "" && !TakesPassword(credential.Plugin)
	credential.Plugin = cmp.Or(credential.Plugin, current.Plugin)
	samePlugin := strings.EqualFold(credential.Plugin, current.Plugin)
	alone := !slices.ContainsFunc(current.methods, authMethod.isPassword)
	switch {
	case credential.Password != "":
		// An expired password is set again, which renews it.
		if samePlugin && alone && !current.PasswordExpired &&
			passwordMatches(current.Plugin, current.AuthString, credential.Password) {
			return "", nil
		}
	case statesAuthString:
		if samePlugin && alone && credential.AuthString == current.AuthString {
			return "", nil
		}
	case samePlugin:
		return "", nil
	default:
		return "", client.Errorf(nil, "changing the plugin to %s needs the password, which the server cannot convert",
			credential.Plugin).
			WithRemedy("Set password_wo, password or password_hash together with auth_plugin.")
	}

	method, err := s.authentication(credential)
	if err != nil {
		return "", err
	}
	if credential.RetainOld && current.AuthString != "" {
		method += " RETAIN CURRENT PASSWORD"
	}
	return " IDENTIFIED WITH " + current.amongMethods(method), nil
}

// amongMethods restates a MariaDB user's other methods, which the statement would drop, but no other password.
func (u User) amongMethods(method string) string {
	if len(u.methods) == 0 {
		return method
	}
	var methods []string
	for _, other := range u.methods {
		switch {
		case other.Plugin == "":
			methods = append(methods, method)
		case other.isPassword():
		case other.AuthString == "":
			methods = append(methods, identifier(other.Plugin))
		default:
			methods = append(methods, identifier(other.Plugin)+" AS "+literal(other.AuthString))
		}
	}
	return strings.Join(methods, " OR ")
}

// authentication returns what follows IDENTIFIED WITH.
func (s *Server) authentication(credential Credential) (string, error) {
	plugin, stored := identifier(credential.Plugin), credential.AuthString
	switch {
	case credential.Password == "":
	case !TakesPassword(credential.Plugin):
		return "", client.Errorf(nil, "the plugin %s stores no password", credential.Plugin).
			WithRemedy("Unset the password, or set auth_plugin to a plugin that takes one.")
	case credential.AsText && s.MariaDB:
		return plugin + " AS PASSWORD(" + literal(credential.Password) + ")", nil
	case credential.AsText:
		return plugin + " BY " + literal(credential.Password), nil
	default:
		var ok bool
		if stored, ok = hashPassword(credential.Plugin, credential.Password); !ok {
			return "", client.Errorf(client.ErrUnsupported, "only the server can hash a password for the plugin %s",
				credential.Plugin).
				WithRemedy("Set send_password_as_text.")
		}
	}
	switch {
	case stored == "":
		return plugin, nil
	case s.MariaDB:
		return plugin + " AS " + literal(stored), nil
	}
	return fmt.Sprintf("%s AS 0x%X", plugin, stored), nil
}

// explainSecret rewords the errors of a statement that may hold a secret.
func explainSecret(err error) error {
	if hasCode(err, codeSyntax) {
		return client.Errorf(client.ErrUnsupported, "the server does not understand the statement (error %d); "+
			"its message is withheld because it may quote a password", codeSyntax)
	}
	return err
}

// changesFrom returns the clauses that turn the current options into these.
func (o UserOptions) changesFrom(current UserOptions) string {
	var clauses string
	if o.TLS != current.TLS {
		clauses += " REQUIRE " + o.TLS.String()
	}
	if o.Limits != current.Limits {
		clauses += " WITH" + o.Limits.changesFrom(current.Limits)
	}
	switch {
	case o.Locked == current.Locked:
	case o.Locked:
		clauses += " ACCOUNT LOCK"
	default:
		clauses += " ACCOUNT UNLOCK"
	}
	switch o.PasswordLifetime {
	case current.PasswordLifetime:
	case DefaultLifetime:
		clauses += " PASSWORD EXPIRE DEFAULT"
	case 0:
		clauses += " PASSWORD EXPIRE NEVER"
	default:
		clauses += fmt.Sprintf(" PASSWORD EXPIRE INTERVAL %d DAY", o.PasswordLifetime)
	}
	if o.FailedLogins.Valid && o.FailedLogins.V != current.FailedLogins.V {
		clauses += fmt.Sprint(" FAILED_LOGIN_ATTEMPTS ", o.FailedLogins.V)
	}
	switch {
	case !o.LockDays.Valid || o.LockDays.V == current.LockDays.V:
	case o.LockDays.V == UnboundedLock:
		clauses += " PASSWORD_LOCK_TIME UNBOUNDED"
	default:
		clauses += fmt.Sprint(" PASSWORD_LOCK_TIME ", o.LockDays.V)
	}
	switch o.Comment {
	case current.Comment:
	case "":
		clauses += ` ATTRIBUTE '{"comment": null}'`
	default:
		clauses += " COMMENT " + literal(o.Comment)
	}
	return clauses
}

func (r TLSRequirement) needsCertificate() bool {
	return r.Kind == TLSX509 || r.Issuer != "" || r.Subject != ""
}

// Implies reports whether every connection that meets this requirement meets the other.
func (r TLSRequirement) Implies(other TLSRequirement) bool {
	repeats := func(own, others string) bool { return others == "" || own == others }
	return (other.Kind == TLSNone || r.Kind != TLSNone) && (r.needsCertificate() || !other.needsCertificate()) &&
		repeats(r.Cipher, other.Cipher) && repeats(r.Issuer, other.Issuer) && repeats(r.Subject, other.Subject)
}

// String returns what follows REQUIRE.
func (r TLSRequirement) String() string {
	switch r.Kind {
	case TLSNone, TLSAny, TLSX509:
		return r.Kind
	}
	var demands []string
	for _, demand := range [][2]string{{"CIPHER", r.Cipher}, {"ISSUER", r.Issuer}, {"SUBJECT", r.Subject}} {
		if demand[1] != "" {
			demands = append(demands, demand[0]+" "+literal(demand[1]))
		}
	}
	return strings.Join(demands, " AND ")
}

func (l Limits) changesFrom(current Limits) string {
	var clauses string
	change := func(option string, wanted, held int64) {
		if wanted != held {
			clauses += fmt.Sprintf(" %s %d", option, wanted)
		}
	}
	change("MAX_QUERIES_PER_HOUR", l.QueriesPerHour, current.QueriesPerHour)
	change("MAX_UPDATES_PER_HOUR", l.UpdatesPerHour, current.UpdatesPerHour)
	change("MAX_CONNECTIONS_PER_HOUR", l.ConnectionsPerHour, current.ConnectionsPerHour)
	change("MAX_USER_CONNECTIONS", l.Connections, current.Connections)
	if l.StatementTime != current.StatementTime {
		clauses += fmt.Sprintf(" MAX_STATEMENT_TIME %.6f", l.StatementTime.Seconds())
	}
	return clauses
}

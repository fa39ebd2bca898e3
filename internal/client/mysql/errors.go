package mysql

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"

	mysqldriver "github.com/go-sql-driver/mysql"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// ErrWidensAccess is a change that would give an account more than it has, as a side effect on other grants.
var ErrWidensAccess = errors.New("it would widen access")

// ErrDefiner is the drop of an account that stored objects run as.
var ErrDefiner = errors.New("it is a definer")

const (
	readOnlyRemedy = "The server is read-only, as a replica is. Point the provider at the primary."
	definerRemedy  = "Change the DEFINER of the views, routines, triggers and events that name this account first."
)

// The server's error numbers that callers tell apart.
const (
	codeNoDatabaseToDrop   = 1008
	codeDatabaseDenied     = 1044
	codeAccessDenied       = 1045
	codeNoDatabaseSelected = 1046
	codeUnknownDatabase    = 1049
	codeNoSuchColumn       = 1054
	codeSyntax             = 1064
	codeNoSuchConnection   = 1094
	codeKillDenied         = 1095
	codeUnknownSystemTable = 1109
	codeUnknownCharset     = 1115
	codeTableDenied        = 1142
	codeNoSuchTable        = 1146
	codeWrongType          = 1232
	codeCollationMismatch  = 1253
	codeUnknownCollation   = 1273
	codeOptionPrevents     = 1290
	codeNoSuchRoutine      = 1305
	codeRoutineDenied      = 1370
	codeAccountOperation   = 1396
	codeInTransaction      = 1568
	codeNoPasswordDenied   = 1698
)

// diagnose gives the kind and the remedy of an error number. None is ErrNotFound:
// what a number proves depends on the statement, so its sender says so.
func diagnose(number uint16) (remedy string, kind error) {
	switch number {
	case 1007:
		return "", client.ErrAlreadyExists
	case codeDatabaseDenied, codeAccessDenied, codeTableDenied, 1143, codeRoutineDenied, 1410:
		return "The provider's login needs SELECT on the mysql database to read accounts, and must itself hold, " +
			"with the grant option, each privilege that it grants or revokes.", client.ErrPermission
	case 1227, 3630:
		return "Grant the provider's login a privilege that the message names.", client.ErrPermission
	case codeNoPasswordDenied:
		return "On MariaDB the provider's login must hold a role with the admin option to " +
			"grant or revoke it.", client.ErrPermission
	case codeKillDenied:
		return "Grant the provider's login CONNECTION_ADMIN (on MariaDB, CONNECTION ADMIN).", client.ErrPermission
	case 1040, 1203, 1226:
		return "Lower max_connections in the provider's mysql block, " +
			"or raise the server's or the login's limit.", client.ErrBusy
	case 1213:
		return "", client.ErrBusy
	case 1053, 1927, 4031:
		return "", client.ErrUnreachable
	case 1205:
		// Not retried: while a statement waits for this lock, the application's wait behind it.
		return "An open transaction holds a lock. End it, for instance with the datatier_mysql_close_connections " +
			"action, and apply again.", nil
	case 1238:
		return "This variable is read only at start-up. Set it in the server's option file or parameter group.", nil
	case 1524:
		return "Load the plugin on the server, or choose another auth_plugin.", client.ErrUnsupported
	case 1819:
		return "Choose a password that meets the server's password policy.", nil
	case 3159:
		return "Add a tls block to the provider's mysql block.", nil
	case 3530, 1959:
		return "The role must exist, and a default role must be granted to the user first, " +
			"as with datatier_mysql_role_membership.", nil
	case 4006:
		return definerRemedy, ErrDefiner
	case 1836:
		return readOnlyRemedy, nil
	}
	return "", nil
}

// optionRemedy explains error 1290, which names the option at fault only in its text.
func optionRemedy(message string) string {
	switch {
	case strings.Contains(message, "read-only"):
		return readOnlyRemedy
	case strings.Contains(message, "strict-password-validation"):
		return "The server's password policy must see the password: set send_password_as_text."
	}
	return ""
}

// classify turns a driver's error into one that callers can act on.
func classify(err error) error {
	if _, classified := errors.AsType[*client.Error](err); classified || err == nil {
		return err
	}
	if reported, ok := errors.AsType[*mysqldriver.MySQLError](err); ok {
		remedy, kind := diagnose(reported.Number)
		if reported.Number == codeOptionPrevents {
			remedy = optionRemedy(reported.Message)
		}
		return &client.Error{
			Kind:    kind,
			Code:    fmt.Sprint("error ", reported.Number),
			Message: reported.Message,
			Remedy:  remedy,
			Cause:   err,
		}
	}
	if errors.Is(err, mysqldriver.ErrInvalidConn) || errors.Is(err, driver.ErrBadConn) {
		return client.Errorf(client.ErrUnreachable, "the connection was closed before the server answered")
	}
	return client.ClassifyNetwork(err)
}

// classifyLogin is classify for the handshake, where the same numbers mean a refused login.
func classifyLogin(err error) error {
	switch {
	case hasCode(err, codeAccessDenied, codeNoPasswordDenied):
		return restate(err, client.ErrAuthentication, "Check the username and the password, "+
			"that the account's host matches this machine, and whether it requires TLS.")
	case errors.Is(err, mysqldriver.ErrCleartextPassword):
		return client.Errorf(nil, "the server asks for the password in clear text, which is sent only where TLS is demanded").
			WithRemedy("Add a tls block to the provider's mysql block, or ssl-mode=VERIFY_IDENTITY to the URL.")
	case errors.Is(err, mysqldriver.ErrPktSync), errors.Is(err, mysqldriver.ErrMalformPkt):
		return client.Errorf(nil, "the endpoint does not speak MySQL's protocol").WithRemedy("Check the URL's host and port.")
	}
	return classify(err)
}

// classifyUserStatement leaves out the remedies, which presume our own statements.
func classifyUserStatement(err error) error {
	if reported, ok := errors.AsType[*mysqldriver.MySQLError](err); ok {
		_, kind := diagnose(reported.Number)
		return restate(err, kind, "")
	}
	return classify(err)
}

// NamesMissingObject reports whether a statement failed on a missing database, table, column or routine.
func NamesMissingObject(err error) bool {
	return hasCode(err, codeUnknownDatabase, codeNoSuchTable, codeNoSuchColumn, codeNoSuchRoutine)
}

func hasCode(err error, numbers ...uint16) bool {
	reported, ok := errors.AsType[*mysqldriver.MySQLError](err)
	return ok && slices.Contains(numbers, reported.Number)
}

// restate gives a server's error the meaning that it has for one statement.
func restate(err, kind error, remedy string) error {
	known, ok := errors.AsType[*client.Error](classify(err))
	if !ok {
		return err
	}
	restated := *known
	restated.Kind, restated.Remedy = kind, remedy
	return &restated
}

// absentOn makes ErrNotFound of an error with that number.
func absentOn(err error, number uint16) error {
	if hasCode(err, number) {
		return restate(err, client.ErrNotFound, "")
	}
	return err
}

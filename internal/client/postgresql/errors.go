package postgresql

import (
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// SQLSTATE codes.
const (
	codePrivilegeNotRevoked   = "01006"
	codePrivilegeNotGranted   = "01007"
	codeProtocolViolation     = "08P01"
	codeFeatureNotSupported   = "0A000"
	codeInvalidParameterValue = "22023"
	codeUniqueViolation       = "23505"
	codeReadOnlyTransaction   = "25006"
	codeInvalidAuthorization  = "28000"
	codeInvalidPassword       = "28P01"
	codeDependentObjects      = "2BP01"
	codeInvalidCatalogName    = "3D000"
	codeInvalidSchemaName     = "3F000"
	codeSerializationFailure  = "40001"
	codeDeadlockDetected      = "40P01"
	codeInsufficientPrivilege = "42501"
	codeUndefinedObject       = "42704"
	codeDuplicateObject       = "42710"
	codeDuplicateFunction     = "42723"
	codeUndefinedFunction     = "42883"
	codeUndefinedTable        = "42P01"
	codeDuplicateDatabase     = "42P04"
	codeDuplicateSchema       = "42P06"
	codeTooManyConnections    = "53300"
	codeObjectInUse           = "55006"
	codeLockNotAvailable      = "55P03"
	codeAdminShutdown         = "57P01"
	codeCrashShutdown         = "57P02"
	codeCannotConnectNow      = "57P03"
	codeIdleSessionTimeout    = "57P05"
	codeInternalError         = "XX000"
)

var errSilent = client.Errorf(client.ErrUnreachable, "the server sent nothing for %s", client.RequestTimeout)

// classify gives an error its kind, apart from the kinds that only classifyChange may give.
func classify(err error) error {
	if _, classified := errors.AsType[*client.Error](err); classified || err == nil {
		return err
	}
	reported, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		if errors.Is(err, pgconn.ErrConnClosed) {
			return &client.Error{Kind: client.ErrUnreachable, Message: err.Error(), Cause: err}
		}
		return client.ClassifyNetwork(err)
	}

	known := serverError(reported)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	switch code := reported.Code; {
	case code == codeInvalidPassword, code == codeInvalidAuthorization, poolerSays(reported, "authentication failed"):
		known.Kind = client.ErrAuthentication
		known.Remedy = "Check the username and password, that the role has LOGIN and has not expired, " +
			"and that pg_hba.conf admits it from here."
	case code == codeInsufficientPrivilege && connecting:
		known.Kind = client.ErrPermission
		known.Remedy = "Grant CONNECT on the database to the provider's login."
	case code == codeInsufficientPrivilege:
		known.Kind = client.ErrPermission
		known.Remedy = "The provider's role needs that right. It acts for an owner if it is a member of the owning " +
			"role or may grant that role: from PostgreSQL 16 that takes the ADMIN option on it, and before that CREATEROLE."
	case code == codeReadOnlyTransaction:
		known.Remedy = "The server is a standby, or default_transaction_read_only is on for the login or the database. " +
			"That is enough to plan. To apply, name the primary in the provider's url, or turn that setting off."
	case code == codeFeatureNotSupported:
		known.Kind = client.ErrUnsupported
	case slices.Contains([]string{
		codeAdminShutdown, codeCrashShutdown, codeCannotConnectNow, codeIdleSessionTimeout,
	}, code),
		poolerSays(reported, "server conn crashed", "server shutting down", "cannot connect", "login has been failing"):
		known.Kind = client.ErrUnreachable
	case code == codeTooManyConnections, poolerSays(reported, "no more connections", "query_wait_timeout"):
		known.Kind = client.ErrBusy
		known.Remedy = "Lower max_connections in the provider block, or raise the limit of the server, " +
			"the database or the login."
	case code == codeLockNotAvailable:
		known.Kind = client.ErrBusy
		known.Remedy = "Another session holds a lock on the object. " +
			"Apply again when its transaction has ended; pg_locks shows which it is."
	case code == codeDeadlockDetected, code == codeSerializationFailure, isCatalogRace(reported):
		known.Kind = client.ErrBusy
	}
	return known
}

// classifyChange adds the kinds that say whether an object exists. From a query,
// the same codes would mean that the query is wrong.
func classifyChange(err error) error {
	known, ok := errors.AsType[*client.Error](err)
	switch {
	case !ok || known.Kind != nil:
	case hasCode(err, codeUndefinedObject, codeUndefinedTable, codeUndefinedFunction, codeInvalidSchemaName):
		known.Kind = client.ErrNotFound
	case hasCode(err, codeDuplicateObject, codeDuplicateDatabase, codeDuplicateSchema, codeDuplicateFunction):
		known.Kind = client.ErrAlreadyExists
	}
	return err
}

// serverError leaves out the error's context, which may quote a statement.
func serverError(reported *pgconn.PgError) *client.Error {
	message := reported.Message
	if reported.Detail != "" {
		message += ": " + strings.ReplaceAll(strings.TrimSuffix(reported.Detail, "."), "\n", "; ")
	}
	return &client.Error{Code: "SQLSTATE " + reported.Code, Message: message, Remedy: reported.Hint, Cause: reported}
}

// isCatalogRace recognises two sessions changing one catalog row. The server
// has no code for it, and does not translate these messages.
func isCatalogRace(reported *pgconn.PgError) bool {
	return reported.Code == codeUniqueViolation && reported.SchemaName == "pg_catalog" ||
		reported.Code == codeInternalError && (strings.HasPrefix(reported.Message, "tuple concurrently ") ||
			strings.HasPrefix(reported.Message, "cache lookup failed"))
}

// poolerSays matches PgBouncer's errors, which all have one code.
func poolerSays(reported *pgconn.PgError, phrases ...string) bool {
	return reported.Code == codeProtocolViolation &&
		slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(reported.Message, phrase) })
}

func hasCode(err error, codes ...string) bool {
	reported, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.Contains(codes, reported.Code)
}

// withRemedy replaces the advice of an error that the server reported.
func withRemedy(err error, remedy string) error {
	if known, ok := errors.AsType[*client.Error](err); ok {
		return known.WithRemedy("%s", remedy)
	}
	return err
}

// needs says which right is missing, if the error is a refusal.
func needs(err error, remedy string) error {
	if hasCode(err, codeInsufficientPrivilege) {
		return withRemedy(err, remedy)
	}
	return err
}

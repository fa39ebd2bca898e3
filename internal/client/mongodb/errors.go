package mongodb

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/address"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/auth"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/topology"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// ErrIndexBuilding means that a collection cannot be changed until the indexes that are being built on it are done.
var ErrIndexBuilding = errors.New("an index is being built")

// ErrIndexConflict means that the collection has an index of the same definition under another name.
var ErrIndexConflict = errors.New("an index like it exists")

// The server's codes for an absent object. They become ErrNotFound only where the
// caller says so: granting a role that does not exist does not mean that the user is gone.
const (
	codeUserNotFound      = 11
	codeNamespaceNotFound = 26
	codeIndexNotFound     = 27
	codeRoleNotFound      = 31
	codeNotOnView         = 166
)

type meaning struct {
	kind   error
	remedy string
}

const (
	remedyLogin = "Check the username and the password, and that authSource in the URL (by default its path, or " +
		"else admin) is the database that the user was created in."
	remedyDuplicates = "Remove the duplicates, or leave unique unset."
	remedyPrimary    = "With directConnection=true, the URL must lead to the primary."
)

var meanings = map[int]meaning{
	18: {client.ErrAuthentication, remedyLogin},

	48: {client.ErrAlreadyExists, "Collections and views share their names. " +
		"Import what is there as the type that it is, or choose another name."},
	51002: {client.ErrAlreadyExists, ""},
	51003: {client.ErrAlreadyExists, ""},

	codeCommandNotFound:     {client.ErrUnsupported, ""},
	codeCommandNotSupported: {client.ErrUnsupported, ""},
	40324:                   {client.ErrUnsupported, ""}, // an unknown aggregation stage

	// The command was not carried out.
	24:    {client.ErrBusy, ""},            // LockTimeout
	43:    {client.ErrBusy, ""},            // CursorNotFound
	46:    {client.ErrBusy, ""},            // LockBusy
	112:   {client.ErrBusy, ""},            // WriteConflict
	117:   {client.ErrBusy, ""},            // ConflictingOperationInProgress
	134:   {client.ErrBusy, ""},            // ReadConcernMajorityNotAvailableYet
	215:   {client.ErrBusy, ""},            // DatabaseDropPending
	361:   {client.ErrBusy, ""},            // CollectionUUIDMismatch
	10107: {client.ErrBusy, remedyPrimary}, // NotWritablePrimary
	13435: {client.ErrBusy, remedyPrimary}, // NotPrimaryNoSecondaryOk
	13436: {client.ErrBusy, remedyPrimary}, // NotPrimaryOrSecondary

	// The command broke off, and may have been carried out.
	6:     {client.ErrUnreachable, ""}, // HostUnreachable
	7:     {client.ErrUnreachable, ""}, // HostNotFound
	50:    {client.ErrUnreachable, ""}, // MaxTimeMSExpired
	89:    {client.ErrUnreachable, ""}, // NetworkTimeout
	91:    {client.ErrUnreachable, ""}, // ShutdownInProgress
	189:   {client.ErrUnreachable, ""}, // PrimarySteppedDown
	262:   {client.ErrUnreachable, ""}, // ExceededTimeLimit
	9001:  {client.ErrUnreachable, ""}, // SocketException
	11600: {client.ErrUnreachable, ""}, // InterruptedAtShutdown
	11602: {client.ErrUnreachable, ""}, // InterruptedDueToReplStateChange

	12587: {ErrIndexBuilding, ""},
	85: {ErrIndexConflict, "The collection has an index like this one already. If this resource replaces that one, " +
		"remove create_before_destroy, also from what depends on it: a unique index stays in force without it. " +
		"Otherwise import that index under its own name, or drop it."},

	codeRoleNotFound: {nil, "Create the role first. A role is known by its database and its name together."},
	64: {nil, "It is lost if the primary fails now. " +
		"Bring back a majority of the members that hold data, and apply again."},
	359:   {nil, remedyDuplicates},
	11000: {nil, remedyDuplicates},
	13297: {nil, "Database names may not differ in letter case alone. Use the spelling that the server has."},
}

const (
	codeUnauthorized        = 13
	codeCommandNotFound     = 59
	codeCommandNotSupported = 115
	// codeAtlas stands for every refusal of Atlas's proxy: a right, a quota, a command that the tier lacks.
	codeAtlas = 8000
)

// atlasDenial goes by the text, which is all that tells those apart.
var atlasDenial = regexp.MustCompile(`(?i)not allowed to do action|not authorized|\(Unauthorized\)`)

// neededRights says what each command takes, where that is not an action of the command's own name.
var neededRights = map[string]string{
	"aggregate":                "the action find or collStats",
	"count":                    "the action find, which the role read has",
	"create":                   "the action createCollection, which the role dbAdmin has",
	"createIndexes":            "the action createIndex, which the role dbAdmin has",
	"createRole":               "the actions createRole and grantRole, which the role userAdmin has",
	"createUser":               "the actions createUser and grantRole, which the role userAdmin has",
	"drop":                     "the action dropCollection, which the role dbAdmin has",
	"dropIndexes":              "the action dropIndex, which the role dbAdmin has",
	"grantPrivilegesToRole":    "the action grantRole on each database that the privileges reach",
	"grantRolesToRole":         "the action grantRole on each granted role's database",
	"grantRolesToUser":         "the action grantRole on each granted role's database",
	"revokePrivilegesFromRole": "the action revokeRole on each database that the privileges reach",
	"revokeRolesFromRole":      "the action revokeRole on each revoked role's database",
	"revokeRolesFromUser":      "the action revokeRole on each revoked role's database",
	"rolesInfo":                "the action viewRole",
	"updateRole":               "the role userAdminAnyDatabase",
	"updateUser": "the actions changePassword, changeCustomData and setAuthenticationRestriction, " +
		"which the role userAdmin has",
	"usersInfo": "the action viewUser",
}

// classify gives the failure of a command its kind.
func classify(ctx context.Context, err error, database, commandName string) error {
	if err == nil || errors.Is(err, context.Canceled) && ctx.Err() != nil {
		return err
	}
	if errors.Is(err, context.Canceled) {
		// The driver cancels a handshake whose connection breaks, and at times reports that instead of the break.
		return client.Errorf(client.ErrUnreachable, "the connection was closed during its handshake")
	}
	if selection, ok := errors.AsType[topology.ServerSelectionError](err); ok {
		return classifySelection(selection)
	}
	if known, ok := errors.AsType[*client.Error](err); ok {
		// The dialer's own: a proxy or a bastion refused.
		return known
	}

	code, name, message := serverError(err)
	_, atLogin := errors.AsType[*auth.Error](err)
	known := &client.Error{Kind: meanings[code].kind, Remedy: meanings[code].remedy, Message: message, Cause: err}
	switch {
	case code == 0 && (mongo.IsNetworkError(err) || mongo.IsTimeout(err) || isPoolCleared(err) ||
		client.IsTransient(client.ClassifyNetwork(err))):
		known.Kind = client.ErrUnreachable
	case atLogin && known.Kind == nil:
		known.Kind, known.Remedy = client.ErrAuthentication, remedyLogin
	case code == codeAtlas && strings.HasPrefix(message, "CMD_NOT_ALLOWED"):
		known.Kind, known.Remedy = client.ErrUnsupported, "Atlas does not offer this command. "+
			"Manage its users and roles with Atlas's own provider."
	case code == codeUnauthorized && strings.Contains(message, "requires authentication"):
		known.Kind, known.Remedy = client.ErrPermission, "Set username and password, or put them in the URL."
	case code == codeUnauthorized || code == codeAtlas && atlasDenial.MatchString(message):
		// The server's message is the whole command, with its session and signature.
		known.Kind = client.ErrPermission
		known.Message = fmt.Sprintf("the login may not run %s in database %q", commandName, database)
		known.Remedy = "It needs " + cmp.Or(neededRights[commandName], "the action "+commandName) + "."
	}
	if code != 0 {
		known.Code = strings.TrimSpace(fmt.Sprintf("%s %d", name, code))
	}
	return known
}

func serverError(err error) (code int, name, message string) {
	if failed, ok := errors.AsType[mongo.CommandError](err); ok && failed.Code != 0 {
		return int(failed.Code), failed.Name, failed.Message
	}
	if failed, ok := errors.AsType[mongo.WriteException](err); ok {
		if len(failed.WriteErrors) > 0 {
			return failed.WriteErrors[0].Code, "WriteError", failed.WriteErrors[0].Message
		}
		if concern := failed.WriteConcernError; concern != nil {
			return concern.Code, concern.Name, "the change was made, but too few members confirmed it: " + concern.Message
		}
	}
	return 0, "", err.Error()
}

func isPoolCleared(err error) bool {
	var pool interface{ Retryable() bool }
	return errors.As(err, &pool) && pool.Retryable()
}

// absentIf makes ErrNotFound of an error that has one of the codes.
func absentIf(err error, codes ...int) error {
	if known, ok := withCode(err, codes...); ok {
		return &client.Error{Kind: client.ErrNotFound, Code: known.Code, Message: known.Message}
	}
	return err
}

// withCode returns a classified error if it has one of the codes.
func withCode(err error, codes ...int) (*client.Error, bool) {
	known, ok := errors.AsType[*client.Error](err)
	if !ok || known.Cause == nil {
		return nil, false
	}
	code, _, _ := serverError(known.Cause)
	return known, slices.Contains(codes, code)
}

// classifySelection says what the driver saw of each member while it found no primary.
func classifySelection(selection topology.ServerSelectionError) error {
	failure := &client.Error{Kind: client.ErrUnreachable, Cause: selection}
	if len(selection.Desc.Servers) == 0 {
		failure.Kind, failure.Message = nil, fmt.Sprintf("no host in the URL is a member of the replica set %q",
			selection.Desc.SetName)
		failure.Remedy = "Correct replicaSet in the URL, or leave it out."
		return failure
	}

	var seen []string
	var refusals []*client.Error
	for _, member := range selection.Desc.Servers {
		switch {
		case member.LastError != nil:
			seen = append(seen, fmt.Sprintf("%s: %v", member.Addr, rootCause(member.LastError)))
			if refusal := lastingRefusal(member.LastError); refusal != nil {
				refusals = append(refusals, refusal)
			}
		case member.Kind.String() == "Unknown":
			seen = append(seen, fmt.Sprintf("%s has not answered", member.Addr))
		default:
			seen = append(seen, fmt.Sprintf("%s is an %s", member.Addr, member.Kind))
		}
	}
	failure.Message = "found no primary: " + strings.Join(seen, "; ")
	if len(refusals) == len(seen) {
		failure.Kind, failure.Remedy = refusals[0].Kind, refusals[0].Remedy
	}
	return failure
}

// lastingRefusal recognises a failure to connect that waiting will not mend.
func lastingRefusal(err error) *client.Error {
	if known, ok := errors.AsType[*client.Error](err); ok && !client.IsTransient(known) {
		return known
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	operation, failed := errors.AsType[*net.OpError](err)
	if untrusted || notTLS || failed && operation.Op == "remote error" {
		return &client.Error{Remedy: "Check the tls block against the server's certificate and its TLS settings."}
	}
	return nil
}

// rootCause drops the driver's wrapping, which only names a connection.
func rootCause(err error) error {
	if connection, ok := errors.AsType[topology.ConnectionError](err); ok && connection.Wrapped != nil {
		return connection.Wrapped
	}
	return err
}

// diagnoseDiscovery recognises a forwarded port: the URL's hosts answered, and sent
// the driver on to members of which it can reach none.
func diagnoseDiscovery(err error, url connectionString) error {
	selection, ok := errors.AsType[topology.ServerSelectionError](err)
	if !ok || !errors.Is(err, client.ErrUnreachable) || url.scheme == schemeSRV {
		return err
	}
	allFailed := true
	for _, member := range selection.Desc.Servers {
		inURL := slices.ContainsFunc(url.hosts,
			func(host string) bool { return address.Address(host).Canonicalize() == member.Addr })
		if inURL || member.Kind.String() != "Unknown" || selection.Desc.SetName == "" {
			return err
		}
		allFailed = allFailed && member.LastError != nil
	}
	forwarded := client.Errorf(client.ErrUnreachable,
		"the replica set's members cannot be reached at the addresses that it advertises: %v", err).
		WithRemedy("If %s is a forwarded port, add directConnection=true to the URL. "+
			"To reach every member, use proxy_url or an ssh block.", url.hosts[0])
	if allFailed {
		forwarded.Kind = nil
	}
	return forwarded
}

package etcd

import (
	"errors"
	"fmt"
	"strings"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

var (
	// errTooLarge means that a request is past one of the server's limits, and was not carried out.
	errTooLarge = errors.New("request too large")
	// errPasswordless means that a user was created never to have a password.
	errPasswordless = fmt.Errorf("%w: the user takes no password", client.ErrAuthentication)
)

const (
	remedyTooLarge = "A request may hold 1.5 MiB unless the server's --max-request-bytes says otherwise. " +
		"Store less, or raise that."
	remedyRoot = `Create the user "root" with the role "root" first, and name it in depends_on.`
)

var knownErrors = map[error]client.Error{
	rpctypes.ErrUserNotFound:     {Kind: client.ErrNotFound},
	rpctypes.ErrRoleNotFound:     {Kind: client.ErrNotFound},
	rpctypes.ErrUserAlreadyExist: {Kind: client.ErrAlreadyExists},
	rpctypes.ErrRoleAlreadyExist: {Kind: client.ErrAlreadyExists},

	rpctypes.ErrAuthFailed:       {Kind: client.ErrAuthentication, Remedy: "Check the provider's username and password."},
	rpctypes.ErrInvalidAuthToken: {Kind: client.ErrBusy},
	rpctypes.ErrAuthOldRevision:  {Kind: client.ErrBusy},
	rpctypes.ErrUserEmpty: {
		Kind: client.ErrAuthentication,
		Remedy: "The cluster has authentication on. Give the provider a username and a password, " +
			"or a client certificate that names a user.",
	},
	rpctypes.ErrPermissionDenied: {
		Kind: client.ErrPermission,
		Remedy: `To read keys the login needs read access to all that are asked for, and to change them readwrite. ` +
			`Users, roles, authentication and upkeep need the role "root", even to read.`,
	},
	rpctypes.ErrRootUserNotExist: {Remedy: remedyRoot},
	rpctypes.ErrRootRoleNotExist: {Remedy: remedyRoot},
	rpctypes.ErrInvalidAuthMgmt: {
		Remedy: `While authentication is on, etcd keeps the user "root", the role "root" and the grant between them. ` +
			`Turn it off first, or set skip_destroy.`,
	},

	rpctypes.ErrTooManyOps:      {Kind: errTooLarge, Remedy: "Raise the server's --max-txn-ops."},
	rpctypes.ErrRequestTooLarge: {Kind: errTooLarge, Remedy: remedyTooLarge},
	rpctypes.ErrNoSpace: {Remedy: "The database is over its quota. " +
		"Compact it, then defragment it with disarm_space_alarm."},

	// A key expired under a write, or a compaction overtook a listing.
	rpctypes.ErrKeyNotFound:     {Kind: client.ErrBusy},
	rpctypes.ErrCompacted:       {Kind: client.ErrBusy},
	rpctypes.ErrTooManyRequests: {Kind: client.ErrBusy},

	rpctypes.ErrStopped: {Kind: client.ErrUnreachable},
	rpctypes.Error(rpctypes.ErrGRPCNotSupportedForLearner): {
		Kind: client.ErrUnreachable, Remedy: "Name voting members in the URL.",
	},
}

// classify turns a gRPC error into one of the client package's.
func classify(err error, from endpoint) error {
	if answer, ok := errors.AsType[rpctypes.EtcdError](rpctypes.Error(err)); ok {
		classified, known := knownErrors[answer]
		if !known && answer.Code() == codes.Unavailable {
			classified.Kind = client.ErrBusy
		}
		classified.Code, classified.Message, classified.Cause = "gRPC "+answer.Code().String(), answer.Error(), answer
		return &classified
	}

	// For the rest, gRPC and etcd give only text.
	code, text := status.Code(err), status.Convert(err).Message()
	classified := &client.Error{Code: "gRPC " + code.String(), Message: fmt.Sprintf("endpoint %s: %s", from.address(), text)}
	switch {
	case strings.Contains(text, "no password user"):
		classified.Kind = errPasswordless
	case code == codes.ResourceExhausted && strings.Contains(text, "larger than max"):
		classified.Kind, classified.Remedy = errTooLarge, remedyTooLarge
	case strings.Contains(text, "tls: "):
		classified.Remedy = "Check that the endpoint serves TLS, that ca_certificate signed its certificate, " +
			"and whether it demands a client certificate."
	case code == codes.Unimplemented || strings.Contains(text, "frame too large") ||
		strings.Contains(text, "unexpected content-type"):
		classified.Kind, classified.Remedy = client.ErrUnsupported, "Check that the URL names etcd's client port, usually 2379."
	case code == codes.Unavailable || code == codes.DeadlineExceeded || code == codes.Canceled:
		classified.Kind = client.ErrUnreachable
		if !from.tls && strings.Contains(text, "server preface") {
			classified.Remedy = "If the endpoint serves TLS, write its URL with https://."
		} else if strings.Contains(text, "handshake failed") {
			classified.Remedy = "Check that the endpoint serves TLS, which https:// and a tls block demand."
		}
	}
	return classified
}

func needsNewToken(err error) bool {
	return errors.Is(err, rpctypes.ErrUserEmpty) || errors.Is(err, rpctypes.ErrInvalidAuthToken) ||
		errors.Is(err, rpctypes.ErrAuthOldRevision)
}

// ignore returns nil for an answer which says that there was nothing to do.
func ignore(err, answer error) error {
	if errors.Is(err, answer) {
		return nil
	}
	return err
}

package nats

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	natsgo "github.com/nats-io/nats.go"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Codes of the JetStream API that the client acts on.
const (
	codeBadRequest        = 10003
	codeMessageNotFound   = 10037
	codeWrongLastSequence = 10071
)

const (
	quorumRemedy    = "Check that most of the cluster's servers are up and have elected a leader."
	jetStreamRemedy = "Check that JetStream is enabled on the server and for this account, and that domain or " +
		"api_prefix is right."
)

// apiError is the error in a reply of the JetStream API.
type apiError struct {
	Code        int    `json:"err_code"`
	Description string `json:"description"`
}

func (e *apiError) Error() string { return e.Description }

func (e *apiError) classify() error {
	known := &client.Error{Code: fmt.Sprintf("JetStream error %d", e.Code), Message: e.Description, Cause: e}
	switch e.Code {
	case 10014, 10059, 10149, codeMessageNotFound: // consumer, stream, consumer to update
		known.Kind = client.ErrNotFound
	case 10058, 10148: // stream, consumer
		known.Kind = client.ErrAlreadyExists
	case 10004, 10008, 10009: // incomplete results, no quorum, not the leader
		known.Kind, known.Remedy = client.ErrBusy, quorumRemedy
	case 10118, 10119: // stream or consumer offline
		known.Kind, known.Remedy = client.ErrBusy, "Start the servers that hold it."
	case 10124, 10164, 10167: // move under way, write to the same key under way, too many requests
		known.Kind = client.ErrBusy
	case 10039, 10076: // not enabled for the account, or at all
		known.Kind, known.Remedy = client.ErrUnsupported, jetStreamRemedy
	case 10025: // unknown field
		known.Kind, known.Remedy = client.ErrUnsupported,
			"If this server is older than the setting it names, leave the setting out or upgrade."
	case 10074:
		known.Kind, known.Remedy = client.ErrUnsupported, "Set replicas to 1: this server is not part of a cluster."
	case 10005:
		known.Remedy = "Check that as many servers as there are replicas are up, match the placement and have room."
	case 10028, 10047: // no memory, no storage
		known.Remedy = "Lower the size limit, or raise the limits of the account or the server."
	case 10065:
		known.Remedy = "A subject belongs to one stream. Narrow the subjects of this stream or of the other."
	case 10099, 10100: // a second consumer for the same subjects
		known.Remedy = "Give each consumer of a work queue filter_subjects that overlap with no other's."
	case 10113:
		known.Remedy = "Set max_bytes, or on a bucket max_bucket_size."
	case 10126, 10134: // more replicas than the stream, or other than an interest stream's
		known.Remedy = "Leave the consumer's replicas out, so that it follows its stream."
	}
	return known
}

func hasCode(err error, code int) bool {
	reported, ok := errors.AsType[*apiError](err)
	return ok && reported.Code == code
}

// classifyConnect explains why a server that was reached did not let the client in.
func classifyConnect(err error, host string) error {
	failure := &client.Error{Message: host + ": " + strings.TrimPrefix(err.Error(), "nats: "), Cause: err}
	switch {
	case isAny(err, natsgo.ErrAuthorization, natsgo.ErrAuthExpired, natsgo.ErrAuthRevoked,
		natsgo.ErrAccountAuthExpired, natsgo.ErrNkeysNotSupported):
		failure.Kind = client.ErrAuthentication
		failure.Remedy = "Check username and password, token, credentials or nkey, whichever this server takes."
	case errors.Is(err, natsgo.ErrSecureConnWanted):
		failure.Remedy = "Enable TLS on the server, or use a nats:// URL and no tls block."
	case errors.Is(err, natsgo.ErrNoInfoReceived):
		failure.Message, failure.Remedy = host+" is not a NATS server", "Use the port for clients, usually 4222."
	case isAny(err, natsgo.ErrMaxConnectionsExceeded, natsgo.ErrMaxAccountConnectionsExceeded):
		failure.Kind = client.ErrBusy
	// A handshake that was too slow for the server has no error value of its own.
	case client.IsTransient(client.ClassifyNetwork(err)),
		strings.Contains(strings.ToLower(err.Error()), "authentication timeout"):
		failure.Kind = client.ErrUnreachable
	}
	return failure
}

// classifyRequest explains a request that got no reply.
func classifyRequest(err error) error {
	switch {
	case errors.Is(err, natsgo.ErrMaxPayload):
		return client.Errorf(nil, "the message is larger than the server's max_payload")
	case isAny(err, natsgo.ErrConnectionClosed, natsgo.ErrDisconnected):
		return client.Errorf(client.ErrUnreachable, "the connection was lost")
	case isAny(err, context.Canceled, context.DeadlineExceeded):
		return err
	}
	return client.ClassifyNetwork(err)
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

// denial is a subject that the login may not use.
type denial struct {
	subject      string
	subscription bool
}

var denialPattern = regexp.MustCompile(`(?i)permissions violation for (publish|subscription) to ("(?:[^"\\]|\\.)*")`)

// parseDenial goes by the text, which is all that the protocol gives.
func parseDenial(err error) (denial, bool) {
	match := denialPattern.FindStringSubmatch(err.Error())
	if match == nil {
		return denial{}, false
	}
	subject, err := strconv.Unquote(match[2])
	return denial{subject: subject, subscription: strings.EqualFold(match[1], "subscription")}, err == nil
}

func (d denial) err() error {
	if d.subscription {
		return client.Errorf(client.ErrPermission, "the login may not subscribe to %s, where replies arrive", d.subject).
			WithRemedy("Allow it to subscribe there, or set inbox_prefix to a prefix that it may subscribe to.")
	}
	return client.Errorf(client.ErrPermission, "the login may not publish to %s", d.subject).
		WithRemedy("Add that subject to the user's publish permissions.")
}

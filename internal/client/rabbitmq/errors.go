package rabbitmq

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const maxErrorBytes = 16 << 10

// The remedies for what the server protects.
const (
	ProtectedVhostRemedy = "Set deletion_protection = false, and apply that first."
	ProtectedUserRemedy  = "Take its tag protected away with rabbitmqctl set_user_tags."
)

var (
	errNotAList = errors.New("the answer is not a list")
	// errVhostAccess marks the refusals that a permission on the vhost would lift.
	errVhostAccess = fmt.Errorf("%w in the vhost", client.ErrPermission)
)

// uriCredentials finds a user and password in a URI that the server quotes, whatever its scheme.
var uriCredentials = regexp.MustCompile(`://\S*@`)

func statusCode(status int) string { return fmt.Sprintf("HTTP %d", status) }

func isBusy(status int) bool {
	return status == http.StatusTooManyRequests || status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout
}

func (c *Client) wrongEndpoint(why string) error {
	return client.Errorf(nil, "%s is not RabbitMQ's management API: %s", c.api, why).
		WithRemedy("Set url to the address of the management UI (usually port 15672, or 15671 with TLS), with its path " +
			"prefix if it has one.")
}

func (c *Client) transportError(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	// net/http has no type for either of these.
	switch text := err.Error(); {
	case strings.Contains(text, "malformed HTTP"):
		return c.wrongEndpoint("it does not answer in HTTP")
	case strings.Contains(text, "server closed idle connection"):
		return &client.Error{Kind: client.ErrUnreachable, Message: text, Cause: err}
	}
	return client.ClassifyNetwork(fmt.Errorf("%s: %w", c.api, err))
}

func (c *Client) bodyError(err error) error {
	if classified := client.ClassifyNetwork(err); client.IsTransient(classified) || errors.Is(err, context.Canceled) {
		return classified
	}
	return c.wrongEndpoint("its answer cannot be read: " + err.Error())
}

func (c *Client) responseError(r request, response *http.Response) error {
	var answer struct {
		Error  string          `json:"error"`
		Reason json.RawMessage `json:"reason"`
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
	if err != nil {
		return c.bodyError(err)
	}
	_ = json.Unmarshal(body, &answer) // A body that is not the server's own leaves the status to go by.

	status := response.StatusCode
	// Only RabbitMQ's own 404 means that an object is absent: a proxy's does not.
	isOwnNotFound := answer.Error == "Object Not Found" || answer.Error == "not_found"
	if status < http.StatusBadRequest || status == http.StatusMethodNotAllowed ||
		status == http.StatusNotFound && !isOwnNotFound {
		return c.wrongEndpoint(fmt.Sprintf("it answered %s /%s with %s", r.method, r.path[0], response.Status))
	}

	reason := readReason(answer.Reason)
	failure := classify(status, reason)
	failure.Code = statusCode(status)
	failure.Message = uriCredentials.ReplaceAllString(cmp.Or(failure.Message, reason, http.StatusText(status)),
		"://[redacted]@")
	if reason == "Not Found" {
		failure.Message = describeAbsence(r.path)
	}
	return failure
}

// describeAbsence says what a bare "Not Found" does not.
func describeAbsence(path []string) string {
	switch collection := path[0]; {
	case len(path) == 2 && collection == "users":
		return fmt.Sprintf("user %q does not exist", path[1])
	case len(path) == 2 && slices.Contains([]string{"vhosts", "vhost-limits", "queues", "exchanges"}, collection):
		return fmt.Sprintf("vhost %q does not exist", path[1])
	case len(path) > 2 && (collection == "queues" || collection == "exchanges"):
		return fmt.Sprintf("%s %q does not exist in vhost %q", strings.TrimSuffix(collection, "s"), path[2], path[1])
	}
	return fmt.Sprintf("%s does not exist", strings.Join(path, "/"))
}

// readReason returns a reason as one line. It is an array for a bad pattern,
// and HTML-escaped on 3.13.
func readReason(raw json.RawMessage) string {
	var reason string
	if json.Unmarshal(raw, &reason) != nil {
		return string(raw)
	}
	return strings.Join(strings.Fields(html.UnescapeString(reason)), " ")
}

// classify goes by the reason's text where one status has several meanings.
func classify(status int, reason string) *client.Error {
	has := func(phrase string) bool { return strings.Contains(reason, phrase) }
	known := func(kind error, remedy string) *client.Error { return &client.Error{Kind: kind, Remedy: remedy} }
	refused := status == http.StatusUnauthorized || status == http.StatusForbidden
	switch {
	case isBusy(status):
		return known(client.ErrBusy, "")
	case has("is down or inaccessible"), has("stopped by supervisor"), has("has crashed"):
		// These come as 404, of a queue that exists.
		return known(client.ErrBusy, "Start the node that the queue lives on.")
	case status == http.StatusNotFound:
		return known(client.ErrNotFound, "")
	case reason == "vhost_or_user_not_found":
		return client.Errorf(client.ErrNotFound, "the vhost or the user does not exist")
	case refused && (reason == "" || reason == "Not_Authorized" || reason == "Login failed"):
		return client.Errorf(client.ErrAuthentication, "the login was refused").
			WithRemedy("Check the username and the password.")
	case refused && has("only log in via localhost"):
		return known(client.ErrAuthentication, "Log in as a user other than guest.")
	case refused && has("Not management user"):
		return known(client.ErrPermission,
			"The provider's user needs one of the tags management, policymaker, monitoring and administrator.")
	case refused && has("Not administrator user"):
		return known(client.ErrPermission, "The provider's user needs the administrator tag.")
	case refused && has("Not monitor user"):
		return known(client.ErrPermission, "The provider's user needs the monitoring tag.")
	case refused && has("not authorised to access object"):
		return known(
			client.ErrPermission,
			"The provider's user needs the policymaker tag and a permission on the vhost; for operator policies, the "+
				"administrator tag.",
		)
	case refused, has("may not connect to vhost"), has("ACCESS_REFUSED"):
		return known(
			errVhostAccess,
			"The provider's user needs a permission on the vhost. Empty patterns are enough to plan; to apply, they must "+
				"match the queues and exchanges concerned.",
		)
	case has("invalid_regexp"):
		return client.Errorf(nil, "a pattern is not a valid regular expression")
	case has("component shovel not found"):
		return known(client.ErrUnsupported, "Enable the plugins rabbitmq_shovel and rabbitmq_shovel_management.")
	case has("component federation-upstream not found"):
		return known(client.ErrUnsupported, "Enable the plugin rabbitmq_federation.")
	case has("protected from deletion"):
		return known(nil, ProtectedVhostRemedy)
	case has("Protected users cannot"):
		return known(nil, ProtectedUserRemedy)
	case has("credential_validation_failed"):
		return client.Errorf(nil, "the server's credential validator refuses the password or the name").
			WithRemedy("Choose one that meets the credential_validator settings in rabbitmq.conf. " +
				"The server's log says which rule it breaks.")
	}
	return known(nil, "")
}

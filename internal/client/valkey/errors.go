package valkey

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	driver "github.com/valkey-io/valkey-go"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const codeMoved = "MOVED"

var (
	errNoACLFile   = errors.New("no ACL file")
	errSaveRunning = fmt.Errorf("another save is running: %w", client.ErrBusy)
)

// classify gives an error its kind and names the node. failed is nil for the login.
func classify(node string, failed command, err error) error {
	if refusal, ok := driver.IsValkeyErr(err); ok {
		return classifyRefusal(node, failed, refusal.Error(), err)
	}
	if errors.Is(err, context.Canceled) {
		return err
	}
	if errors.Is(err, driver.ErrClosing) {
		return client.Errorf(client.ErrUnreachable, "node %s: the connection was closed", node)
	}
	if strings.Contains(err.Error(), "unknown message type") {
		return client.Errorf(nil, "node %s does not speak the protocol of Valkey and Redis", node).
			WithRemedy("Check the port, and use valkeys:// or rediss:// if the server expects TLS.")
	}
	return fmt.Errorf("node %s: %w", node, client.ClassifyNetwork(err))
}

// classifyRefusal goes by the first word, and by the text where that word is only ERR.
func classifyRefusal(node string, failed command, text string, cause error) *client.Error {
	code, message, _ := strings.Cut(text, " ")
	if code != strings.ToUpper(code) || slices.Contains([]string{"ACL", "CONFIG", "DB", "SELECT", "AUTH"}, code) {
		// The driver has taken the code off.
		code, message = "ERR", text
	}
	// The arguments that the server echoes may hold a password's hash.
	message, _, _ = strings.Cut(message, ", with args beginning with")
	failure := &client.Error{Code: code, Message: "node " + node + ": " + strings.TrimSpace(message), Cause: cause}
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.HasPrefix(message, phrase) })
	}

	switch code {
	case "WRONGPASS", "NOAUTH":
		failure.Kind, failure.Remedy = client.ErrAuthentication, "Check the username and password. "+
			"Each node has its own users, and the provider's must be on all of them."
	case "NOPERM":
		failure.Kind, failure.Remedy = client.ErrPermission, "Give the provider's user the key or database "+
			"that is named, on every node."
		if strings.HasSuffix(message, "command") && failed != nil {
			failure.Remedy = fmt.Sprintf("Give the provider's user the rule +%s on every node.", failed.name())
		}
	case "LOADING":
		failure.Kind = client.ErrUnreachable
	case "BUSY", "TRYAGAIN", "CLUSTERDOWN", "MASTERDOWN", "READONLY", "REDIRECT", "ASK", codeMoved:
		failure.Kind = client.ErrBusy
	case "BUSYGROUP":
		failure.Kind = client.ErrAlreadyExists
	case "NOGROUP":
		failure.Kind = client.ErrNotFound
	case "WRONGTYPE":
		failure.Remedy = "The key holds something other than a stream. Choose another key."
	case "MISCONF":
		failure.Remedy = "The node refuses writes because its last save failed. Its log says why."
	case "ERR":
		switch {
		case says("no such key", "The XGROUP subcommand requires the key to exist", "Library not found", "No such user"):
			failure.Kind = client.ErrNotFound
		case says("unknown command", "unknown subcommand") && failed != nil:
			failure.Kind = client.ErrUnsupported
			failure.Message = fmt.Sprintf("node %s: this server does not allow %s: %s", node, failed[0], message)
			failure.Remedy = "Managed services often disable the command, and offer the same through their own API."
		case says("max number of clients"):
			failure.Kind = client.ErrUnreachable
		case says("Background save already in progress"):
			failure.Kind = errSaveRunning
		case strings.Contains(message, "not configured to use an ACL file"):
			failure.Kind = errNoACLFile
		case says("CONFIG SET failed") &&
			(strings.HasSuffix(message, "immutable config") || strings.HasSuffix(message, "protected config")):
			failure.Remedy = "This setting cannot change while the server runs. Set it in the configuration file and restart."
		}
	}
	return failure
}

// name returns the command as an ACL rule names it, such as "acl|setuser".
func (c command) name() string {
	containers := []string{"ACL", "CLIENT", "CLUSTER", "CONFIG", "FUNCTION", "SENTINEL", "XGROUP", "XINFO"}
	if len(c) > 1 && slices.Contains(containers, c[0]) {
		return strings.ToLower(c[0] + "|" + c[1])
	}
	return strings.ToLower(c[0])
}

// movedTo returns the address that a cluster node redirects a command to.
func movedTo(err error) (string, bool) {
	if refusal, ok := errors.AsType[*driver.ValkeyError](err); ok {
		return refusal.IsMoved()
	}
	return "", false
}

func hasCode(err error, code string) bool {
	known, ok := errors.AsType[*client.Error](err)
	return ok && known.Code == code
}

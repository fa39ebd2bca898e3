package valkey

import (
	"errors"
	"regexp"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
)

func startNode(t *testing.T) *valkeybox.Node {
	t.Helper()
	node, err := valkeybox.Start(t.Context(), acctest.Sandbox(t), valkeybox.Options{})
	acctest.Must(t, err)
	return node
}

func newClient(t *testing.T, settings client.Settings, options Options) *Client {
	t.Helper()
	c, err := New(settings, options)
	acctest.Must(t, err)
	t.Cleanup(c.Close)
	return c
}

func expectKind(t *testing.T, err, kind error, text string) {
	t.Helper()
	acctest.ExpectError(t, err, regexp.QuoteMeta(text))
	if kind != nil && !errors.Is(err, kind) {
		t.Errorf("got %v, want an error of the kind %v", err, kind)
	}
}

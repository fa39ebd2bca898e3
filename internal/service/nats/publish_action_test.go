package nats_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
)

const publishAction = "datatier_nats_publish"

func TestAccNATSPublish_stored(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	server.createStream(name, `"storage": "file"`)
	config := fmt.Sprintf(`{"subject": %[1]q, "stream": %[1]q, "payload": "héllo", "message_id": "one",
		"headers": {"X-Kind": "greeting"}}`, name)
	expectProgress(t, publishAction, config, "Publishing 6 bytes", "at sequence 1")
	expectProgress(t, publishAction, config, "did not store it again")
	expectProgress(t, publishAction, fmt.Sprintf(`{"subject": %q, "payload_base64": "/wA="}`, name), "at sequence 2")

	stream := must(server.Stream(t.Context(), name))(t)
	if first := must(stream.GetMsg(t.Context(), 1))(t); string(first.Data) != "héllo" || first.Header.Get("X-Kind") != "greeting" {
		t.Errorf("the first message is %+v", first)
	}
	if second := must(stream.GetMsg(t.Context(), 2))(t); string(second.Data) != "\xff\x00" {
		t.Errorf("the second message is %q", second.Data)
	}

	for config, want := range map[string]string{
		`{"subject": "%s.nowhere"}`:                                          "no stream takes the subject",
		`{"subject": "%s", "stream": "OTHER"}`:                               "expected stream does not match",
		`{"subject": "%s.*"}`:                                                "wildcard",
		`{"subject": "%s", "headers": {"A": "b\r\nC: d"}}`:                   "one line",
		`{"subject": "%s", "payload": "` + strings.Repeat("x", 2<<20) + `"}`: "max_payload",
	} {
		_, err := suite.Invoke(t.Context(), t, publishAction, fmt.Sprintf(config, name))
		acctest.ExpectError(t, err, regexp.QuoteMeta(want))
	}
	server.expectMessages(name, 2)
}

func TestAccNATSPublish_withoutAcknowledgement(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	subscriber := must(server.Conn().SubscribeSync(name))(t)
	acctest.Must(t, server.Conn().Flush())
	expectProgress(t, publishAction, fmt.Sprintf(`{"subject": %q, "payload": "reload", "ack": false}`, name),
		"took the message")
	if got := must(subscriber.NextMsg(sandbox.StartTimeout))(t); string(got.Data) != "reload" || got.Reply != "" {
		t.Errorf("the subscriber got %+v", got)
	}

	// The subscriber never answers.
	_, err := suite.Invoke(t.Context(), t, publishAction, fmt.Sprintf(`{"subject": %q, "timeout": 1}`, name))
	acctest.ExpectError(t, err, "Raise timeout")
}

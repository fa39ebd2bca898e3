package nats

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

func TestAmendKeepsWhatItDoesNotChange(t *testing.T) {
	const stored = `{"from_the_future":{"big":18446744073709551615},"max_age":5,` +
		`"mirror":{"name":"B","new":1,"opt_start_time":"2020-01-01T02:00:00+02:00"},"name":"A","sealed":false}`
	amended, changed, err := amend([]byte(stored), func(config *StreamConfig) error {
		config.Description, config.MaxAge = "new", 0
		config.Mirror = &Source{Name: "B", StartTime: Instant{config.Mirror.StartTime.UTC()}}
		return nil
	})
	const want = `{"description":"new","from_the_future":{"big":18446744073709551615},` +
		`"mirror":{"name":"B","new":1,"opt_start_time":"2020-01-01T02:00:00+02:00"},"name":"A","sealed":false}`
	if got, _ := json.Marshal(amended); err != nil || !changed || string(got) != want {
		t.Errorf("got %s, changed: %t, %v", got, changed, err)
	}
	if _, changed, err := amend([]byte(stored), func(*StreamConfig) error { return nil }); changed || err != nil {
		t.Errorf("no change counts as one: %t, %v", changed, err)
	}
}

func TestOnlyAbsenceIsNotFound(t *testing.T) {
	for code, want := range map[int]error{
		10014: client.ErrNotFound, 10059: client.ErrNotFound, 10058: client.ErrAlreadyExists,
		10008: client.ErrBusy, 10118: client.ErrBusy, 10039: client.ErrUnsupported, 10052: nil,
	} {
		err := (&apiError{Code: code}).classify()
		for _, kind := range []error{client.ErrNotFound, client.ErrAlreadyExists, client.ErrBusy, client.ErrUnsupported} {
			if errors.Is(err, kind) != errors.Is(kind, want) {
				t.Errorf("%d is %q: %t", code, kind, errors.Is(err, kind))
			}
		}
	}
}

func TestParseDenial(t *testing.T) {
	for text, want := range map[string]denial{
		`nats: permissions violation: Permissions Violation for Publish to "$JS.API.STREAM.INFO.a\"b"`: {
			subject: `$JS.API.STREAM.INFO.a"b`,
		},
		`nats: permissions violation: Permissions Violation for Subscription to "_INBOX.x.*"`: {
			subject: "_INBOX.x.*", subscription: true,
		},
		`nats: slow consumer`: {},
	} {
		if got, ok := parseDenial(errors.New(text)); got != want || ok != (want.subject != "") {
			t.Errorf("%s gives %+v, %t", text, got, ok)
		}
	}
}

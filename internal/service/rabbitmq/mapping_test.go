package rabbitmq

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

// roundTrip demands that what the server holds is sent back as it is.
func roundTrip[O, M any](flatten func(O, *M) error, expand func(*M) O, stored ...string) func(*testing.T) {
	return func(t *testing.T) {
		for _, text := range stored {
			var object O
			var model M
			if err := json.Unmarshal([]byte(text), &object); err != nil {
				t.Fatal(err)
			}
			if err := flatten(object, &model); err != nil {
				t.Fatal(err)
			}
			want, _ := json.Marshal(object)
			if got, _ := json.Marshal(expand(&model)); string(got) != string(want) {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}

func TestExpandUndoesFlatten(t *testing.T) {
	ctx := t.Context()
	t.Run("queue", roundTrip(
		func(q rabbitmq.Queue, m *queueResourceModel) error { return flattenQueue(ctx, q, m) }, expandQueue,
		`{"vhost": "/", "name": "q", "type": "classic", "auto_delete": true}`,
		`{"vhost": "v", "name": "q", "type": "quorum", "durable": true, "arguments": {"big": 9007199254740993, "s": "5"}}`))
	t.Run("exchange", roundTrip(
		func(e rabbitmq.Exchange, m *exchangeResourceModel) error { return flattenExchange(ctx, e, m) }, expandExchange,
		`{"vhost": "v", "name": "e", "type": "topic", "internal": true, "arguments": {"alternate-exchange": "a"}}`))
	t.Run("binding", roundTrip(
		func(b rabbitmq.Binding, m *bindingResourceModel) error { return flattenBinding(ctx, b, m) }, expandBinding,
		`{"vhost": "v", "source": "a", "destination": "b", "destination_type": "exchange", "arguments": {"n": 1}}`))
	t.Run("policy", roundTrip(
		func(p rabbitmq.Policy, m *policyResourceModel) error { return flattenPolicy(ctx, p, m) }, expandPolicy,
		`{"vhost": "v", "name": "p", "pattern": "", "apply-to": "streams", "priority": -1, "definition": {"max-age": "1D"}}`))
	t.Run("shovel", roundTrip(
		func(s rabbitmq.Shovel, m *shovelResourceModel) error { return flattenShovel(ctx, s, m) }, expandShovel,
		`{"value": {"src-queue": "a", "dest-exchange": ""}}`,
		`{"value": {"src-exchange": "e", "ack-mode": "no-ack", "reconnect-delay": 0, "src-delete-after": 5}}`))
	t.Run("upstream", roundTrip(
		func(d rabbitmq.UpstreamDefinition, m *federationUpstreamResourceModel) error {
			return flattenFederationUpstream(ctx, rabbitmq.Upstream{Definition: d}, m)
		}, expandFederationUpstream,
		`{}`, `{"message-ttl": 0, "expires": 1500, "max-hops": 2, "resource-cleanup-mode": "never"}`))
}

func TestReplaceIfArgumentsDiffer(t *testing.T) {
	arguments := semantic.New[queueArgumentsRule]
	for name, test := range map[string]struct {
		prior, plan queueArguments
		replaces    bool
	}{
		"none against empty": {plan: arguments("{ }")},
		"another order":      {prior: arguments(`{"a": 1, "b": 2}`), plan: arguments(`{"b": 2, "a": 1, "c": null}`)},
		"only the type":      {plan: arguments(`{"x-queue-type": "quorum"}`)},
		"a number as text":   {prior: arguments(`{"a": 1}`), plan: arguments(`{"a": "1"}`), replaces: true},
		"removed":            {prior: arguments(`{"a": 1}`), replaces: true},
	} {
		if got := replaceIfArgumentsDiffer(test.prior, test.plan); (len(got) > 0) != test.replaces {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestPolicyChanges(t *testing.T) {
	policy := func(vhost, name string) *policyResourceModel {
		return &policyResourceModel{Vhost: types.StringValue(vhost), Name: types.StringValue(name)}
	}
	// Each change is a vhost, the name that is deleted there, and the one that is written.
	for name, test := range map[string]struct {
		old, plan *policyResourceModel
		want      [][3]string
	}{
		"create":  {nil, policy("v", "a"), [][3]string{{"v", "", "a"}}},
		"destroy": {policy("v", "a"), nil, [][3]string{{"v", "a", ""}}},
		"rename":  {policy("v", "a"), policy("v", "b"), [][3]string{{"v", "a", "b"}}},
		"move":    {policy("v", "a"), policy("w", "a"), [][3]string{{"v", "a", ""}, {"w", "", "a"}}},
	} {
		var got [][3]string
		for _, change := range policyChanges(rabbitmq.UserPolicy, test.old, test.plan) {
			got = append(got, [3]string{change.Vhost, change.Deleted, orDefault(change.Written, rabbitmq.Policy{}).Name})
		}
		if !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestLossesNameAFewQueuesAndCountTheRest(t *testing.T) {
	one := rabbitmq.Discard{Messages: 1, AtMost: true, Place: `queue "a"`, Cause: "it is full"}
	losses := lossesOf(attrDefinition, slices.Repeat([]rabbitmq.Discard{one}, shownDiscards+3))
	first, last := losses[0].What, losses[len(losses)-1].What
	if first != `up to 1 message in queue "a", because it is full` || last != "messages in 3 other queues" {
		t.Errorf("got %q and %q", first, last)
	}
}

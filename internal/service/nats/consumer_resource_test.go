package nats_test

import (
	"errors"
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/service/nats"
)

const consumerAddress = "datatier_nats_consumer.test"

func TestAccNATSConsumer_basic(t *testing.T) {
	server, stream := connect(t, suite.URL(t)), acctest.Name()
	suite.ParallelTest(t, testAccCheckConsumerDestroy(t),
		resource.TestStep{
			Config: testAccConsumerConfig(stream, ""),
			Check: onServer(func() {
				server.expectConsumer(stream, "billing", `{"config": {"durable_name": "billing", "ack_policy": "explicit",
					"ack_wait": 30e9, "max_waiting": 512, "inactive_threshold": null}}`)
			}),
		},
		suite.ImportStep(consumerAddress),
		acctest.IdentityImportStep(consumerAddress),
		acctest.ListStep("datatier_nats_consumer", fmt.Sprintf("stream = %q", stream), stream, "billing"),
	)
}

func TestAccNATSConsumer_disappears(t *testing.T) {
	server, stream := connect(t, suite.URL(t)), acctest.Name()
	suite.ParallelTest(t, testAccCheckConsumerDestroy(t),
		acctest.DisappearsStep(testAccConsumerConfig(stream, ""), consumerAddress, func(acctest.Attributes) error {
			return server.DeleteConsumer(t.Context(), stream, "billing")
		}),
		acctest.DisappearsStep(testAccConsumerConfig(stream, ""), consumerAddress, func(acctest.Attributes) error {
			return server.DeleteStream(t.Context(), stream)
		}),
	)
}

func TestAccNATSConsumer_pullSettingsChangeInPlace(t *testing.T) {
	server, stream := parallel(t), acctest.Name()
	server.removeAfterwards(stream)
	workspace := suite.Workspace(t).Config(testAccConsumerConfig(stream, ""))
	workspace.Apply()
	workspace.Config(testAccConsumerConfig(stream, fmt.Sprintf(`
  description        = "bills"
  metadata           = { team = "finance" }
  filter_subjects    = ["%[1]s.a", "%[1]s.b"]
  headers_only       = true
  ack_wait           = "90s"
  max_delivery       = 6
  max_ack_pending    = 50
  sample_freq        = 25
  inactive_threshold = "24h"
  replicas           = 1
  max_batch          = 10
  max_bytes          = 4096
  max_expires        = "20s"
  priority_policy    = "pinned_client"
  priority_groups    = ["jobs"]`, stream))).Apply().Says("0 added, 1 changed, 0 destroyed")
	workspace.Settled()
	server.expectConsumer(stream, "billing", fmt.Sprintf(`{"config": {
		"description": "bills", "metadata": {"team": "finance"}, "filter_subjects": ["%[1]s.a", "%[1]s.b"],
		"headers_only": true, "ack_wait": 90e9,
		"max_deliver": 6, "max_ack_pending": 50, "sample_freq": "25%%", "inactive_threshold": 86400e9, "num_replicas": 1,
		"max_batch": 10, "max_bytes": 4096,
		"max_expires": 20e9, "priority_policy": "pinned_client", "priority_groups": ["jobs"],
		"priority_timeout": 120e9}}`, stream))

	workspace.Config(testAccConsumerConfig(stream, "")).Apply().Says("0 added, 1 changed, 0 destroyed")
	workspace.Settled()
	server.expectConsumer(stream, "billing", `{"config": {
		"description": null, "metadata": {"team": null}, "filter_subjects": null, "headers_only": null, "ack_wait": 30e9,
		"max_deliver": -1, "max_ack_pending": 50,
		"inactive_threshold": null, "num_replicas": 0, "max_batch": null, "max_bytes": null, "max_expires": null,
		"priority_policy": null, "priority_timeout": null}}`)

	server.createConsumer(stream, "billing", `"ack_policy": "explicit", "ack_wait": 5000000000`)
	workspace.Apply().Says(`ack_wait += "5s" -> "30s"`)
	server.expectConsumer(stream, "billing", `{"config": {"ack_wait": 30e9}}`)
}

func TestAccNATSConsumer_push(t *testing.T) {
	server, stream := parallel(t), acctest.Name()
	push := func(suffix string) string {
		return testAccConsumerConfig(stream, fmt.Sprintf(`
  delivery_subject = "deliver.%[1]s.%[2]s"
  delivery_group   = "workers-%[2]s"
  rate_limit_bps   = 8000
  heartbeat        = "5s"
  flow_control     = true`, stream, suffix))
	}
	workspace := suite.Workspace(t).Config(push("a"))
	workspace.Apply()
	workspace.Settled()
	workspace.Config(push("b")).Apply().Says("0 added, 1 changed, 0 destroyed")
	server.expectConsumer(stream, "billing", fmt.Sprintf(`{"config": {"deliver_subject": "deliver.%s.b",
		"deliver_group": "workers-b",
		"rate_limit_bps": 8000, "idle_heartbeat": 5e9, "flow_control": true, "max_waiting": null}}`, stream))
	workspace.Destroy()
}

func TestAccNATSConsumer_fixedSettingsReplace(t *testing.T) {
	server, stream := parallel(t), acctest.Name()
	server.removeAfterwards(stream)
	cases := []struct{ setting, onServer string }{
		{`deliver_policy = "NEW"`, `"deliver_policy": "new"`},
		{"deliver_policy = \"by_start_sequence\"\nstart_seq = 5", `"opt_start_seq": 5`},
		{"deliver_policy = \"by_start_time\"\nstart_time = \"2030-01-01T02:00:00+02:00\"",
			`"opt_start_time": "2030-01-01T00:00:00Z"`},
		{`replay_policy = "original"`, `"replay_policy": "original"`},
		{`ack_policy = "none"`, `"ack_policy": "none", "ack_wait": null`},
		{`memory = true`, `"mem_storage": true`},
		{`max_waiting = 9`, `"max_waiting": 9`},
		{`delivery_subject = "deliver.plain"`, `"deliver_subject": "deliver.plain"`},
		{"ack_policy = \"flow_control\"\ndelivery_subject = \"deliver.feed\"\nflow_control = true\nheartbeat = \"1s\"",
			`"ack_policy": "flow_control"`},
	}
	with, without := testAccStreamConfig(stream, ""), testAccStreamConfig(stream, "")
	for i, c := range cases {
		with += testAccNamedConsumerBlock(fmt.Sprint("c", i), fmt.Sprint("c", i), c.setting)
		without += testAccNamedConsumerBlock(fmt.Sprint("c", i), fmt.Sprint("c", i), "")
	}
	workspace := suite.Workspace(t).Config(with)
	workspace.Apply()
	workspace.Settled()
	for i, c := range cases {
		server.expectConsumer(stream, fmt.Sprint("c", i), `{"config": {`+c.onServer+`}}`)
	}
	workspace.Config(without).Apply().Says("9 added, 0 changed, 9 destroyed").Omits("Warning: NATS")
}

func TestAccNATSConsumer_widerFilterOnAWorkQueueTakesAReplacement(t *testing.T) {
	server, stream := parallel(t), acctest.Name()
	server.removeAfterwards(stream)
	workspace := suite.Workspace(t)
	reading := func(subject string) *acctest.Workspace {
		return workspace.Config(testAccStreamConfig(stream, `retention = "workqueue"`) +
			testAccConsumerBlock(fmt.Sprintf(`filter_subjects = ["%s.%s"]`, stream, subject)))
	}
	reading("b").Apply()
	server.publish(stream+".a", 2)
	server.publish(stream+".b", 1)

	reading("*").Fail("plan").Says("would discard up to 2 messages", "run terraform taint")
	workspace.Succeed("taint", consumerAddress)
	workspace.Apply().Says("NATS Consumer Will Lose Its Position")
	server.expectConsumer(stream, "billing", `{"num_pending": 3}`)
}

func TestAccNATSConsumer_pauseKeepsPosition(t *testing.T) {
	server, stream := parallel(t), acctest.Name()
	server.removeAfterwards(stream)
	workspace := suite.Workspace(t)
	apply := func(settings string) acctest.Output {
		return workspace.Config(testAccStreamConfig(stream, "force_destroy = true") + testAccConsumerBlock(settings)).Apply()
	}
	apply("")
	server.publish(stream+".a", 5)
	consumer := must(server.Consumer(t.Context(), stream, "billing"))(t)
	for range 2 {
		acctest.Must(t, must(consumer.Next())(t).DoubleAck(t.Context()))
	}

	filter := fmt.Sprintf("filter_subjects = [\"%s.a\"]\n", stream)
	apply(filter + `pause_until = "2099-01-01T02:00:00+02:00"`).Says("0 added, 1 changed, 0 destroyed").Omits("Warning: NATS")
	workspace.Settled()
	server.expectConsumer(stream, "billing", fmt.Sprintf(`{"paused": true, "ack_floor": {"stream_seq": 2},
		"config": {"filter_subject": "%s.a", "pause_until": "2099-01-01T00:00:00Z"}}`, stream))

	apply(filter)
	server.expectConsumer(stream, "billing", `{"paused": null, "config": {"pause_until": null}}`)
	if next := must(consumer.Next())(t); string(next.Data()) != "message 2" {
		t.Errorf("delivery resumed at %q", next.Data())
	}

	apply(filter + fmt.Sprintf("pause_until = %q", time.Now().Add(2*time.Second).Format(time.RFC3339)))
	acctest.Eventually(t, "the pause to run out", func() error {
		info, err := server.try("CONSUMER.INFO."+stream+".billing", "")
		return errors.Join(err, matches(info, `{"paused": null}`))
	})
	workspace.Settled()
}

func TestAccNATSConsumer_backoff(t *testing.T) {
	server, stream := parallel(t), acctest.Name()
	server.removeAfterwards(stream)
	workspace := suite.Workspace(t)
	workspace.Config(testAccConsumerConfig(stream,
		"ack_wait = \"60s\"\nbackoff = [\"3s\", \"30s\"]")).Fail("validate").Says(
		"equal the first of backoff, with which the server overwrites it")
	workspace.Config(testAccConsumerConfig(stream, `backoff = ["3000ms", "0.5m"]`)).Apply()
	workspace.Settled()
	server.expectConsumer(stream, "billing", `{"config": {"ack_wait": 3e9, "backoff": [3e9, 30e9]}}`)
	workspace.Config(testAccConsumerConfig(stream, `backoff = ["3s", "30s"]`)).Settled()
}

func TestAccNATSConsumer_inheritsStreamLimits(t *testing.T) {
	server, stream := parallel(t), acctest.Name()
	server.removeAfterwards(stream)
	workspace := suite.Workspace(t).Config(testAccStreamConfig(stream,
		"consumer_inactive_threshold = \"1h\"\nconsumer_max_ack_pending = 20") + testAccConsumerBlock(""))
	workspace.Apply()
	workspace.Settled()
	server.expectConsumer(stream, "billing", `{"config": {"inactive_threshold": 3600e9, "max_ack_pending": 20}}`)

	server.createConsumer(stream, "billing", `"ack_policy": "explicit", "inactive_threshold": 1800000000000`)
	workspace.Apply().Says(`inactive_threshold += "30m" -> null`)
	server.expectConsumer(stream, "billing", `{"config": {"inactive_threshold": 3600e9}}`)
}

func TestAccNATSConsumer_guardCountsMessagesPastMaxDelivery(t *testing.T) {
	server, stream := parallel(t), acctest.Name()
	server.createStream(stream, fmt.Sprintf(`"subjects": ["%s.>"], "retention": "interest"`, stream))
	workspace := suite.Workspace(t).Config(fmt.Sprintf(`
resource "datatier_nats_consumer" "test" {
  count           = 2
  stream          = %[1]q
  name            = "tries${count.index + 1}"
  filter_subjects = ["%[1]s.${count.index + 1}"]
  max_delivery    = count.index + 1
}`, stream))
	workspace.Apply()
	// With one try the server reports no trace of the message, and with two it counts it as redelivered.
	for tries := 1; tries <= 2; tries++ {
		name := fmt.Sprint("tries", tries)
		server.publish(fmt.Sprint(stream, ".", tries), 1)
		consumer := must(server.Consumer(t.Context(), stream, name))(t)
		for range tries {
			acctest.Must(t, must(consumer.Next())(t).Nak())
		}
		must(consumer.Fetch(1, jetstream.FetchMaxWait(time.Second)))(t)
		server.awaitConsumer(stream, name, `{"num_pending": 0, "num_ack_pending": 0}`)
	}

	workspace.Fail("destroy").Says(`tries1[^:]*: it holds 1 message `, `tries2[^:]*: it holds 1 message `)
	server.expectMessages(stream, 2)
}

func TestAccNATSConsumer_goesWhileAnotherHoldsItsMessages(t *testing.T) {
	server, stream := parallel(t), acctest.Name()
	server.createStream(stream, `"retention": "interest"`)
	workspace := suite.Workspace(t)
	consumers := func(count int, settings string) *acctest.Workspace {
		return workspace.Config(fmt.Sprintf(`
resource "datatier_nats_consumer" "test" {
  count  = %[2]d
  stream = %[1]q
  name   = "c${count.index}"
  %[3]s
}`, stream, count, settings))
	}
	consumers(3, "").Apply()
	server.publish(stream, 10)
	// One that is delivered and not acknowledged still counts.
	must(must(server.Consumer(t.Context(), stream, "c0"))(t).Next())(t)

	consumers(0, "").Fail("plan").SaysOnce("it holds 10 messages")
	consumers(3, `inactive_threshold = "2s"`).Fail("plan").Says("would discard 10 messages")
	consumers(1, "").Apply().Says("2 destroyed")
	server.expectMessages(stream, 10)
}

func TestAccNATSConsumer_adoptionShowsWhatWouldExpire(t *testing.T) {
	server, stream := parallel(t), acctest.Name()
	server.createStream(stream, `"storage": "file"`)
	server.createConsumer(stream, "older", `"ack_policy": "explicit"`)
	server.editStream(stream, document{"consumer_limits": document{"inactive_threshold": time.Hour}})
	must(server.CreateConsumer(t.Context(), stream, jetstream.ConsumerConfig{Name: "passing", InactiveThreshold: time.Hour}))(t)
	suite.Workspace(t).Config(fmt.Sprintf(`
resource "datatier_nats_consumer" "test" {
  for_each       = toset(["older", "passing"])
  stream         = %q
  name           = each.key
  adopt_existing = true
}`, stream)).Fail("apply").Says(`"older" inherits its stream's consumer_inactive_threshold`, "exists and is not durable")
}

func TestNATSConsumer_validation(t *testing.T) {
	for settings, want := range map[string]string{
		`"backoff": ["1s", "2s"], "max_delivery": 1`:            "more waits than max_delivery",
		`"inactive_threshold": "0s"`:                            "longer than zero",
		`"start_seq": 4`:                                        "need each other",
		`"deliver_policy": "by_start_time"`:                     "need each other",
		`"deliver_policy": "last_per_subject"`:                  "needs filter_subjects",
		`"priority_groups": ["a"]`:                              "need each other",
		`"priority_timeout": "1m"`:                              "needs a priority_policy",
		`"heartbeat": "5s"`:                                     "is for push consumers",
		`"delivery_subject": "a", "max_waiting": 3`:             "is for pull consumers",
		`"delivery_subject": "a.*"`:                             "wildcard",
		`"delivery_subject": "a", "flow_control": true`:         "needs heartbeat",
		`"delivery_subject": "a", "ack_policy": "flow_control"`: `heartbeat = "1s"`,
		`"pause_until": "tomorrow"`:                             "RFC 3339",
	} {
		acctest.ExpectError(t, suite.Validate(t, "datatier_nats_consumer", `{"stream": "A", "name": "b", `+settings+`}`),
			regexp.QuoteMeta(want))
	}
}

func testAccCheckConsumerDestroy(t *testing.T) resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_nats_consumer", func(attributes acctest.Attributes) error {
		_, err := nats.FindConsumerByName(t.Context(), testClient(t), attributes["stream"], attributes["name"])
		return err
	})
}

func testAccConsumerConfig(stream, settings string) string {
	return testAccStreamConfig(stream, "") + testAccConsumerBlock(settings)
}

func testAccConsumerBlock(settings string) string {
	return testAccNamedConsumerBlock("test", "billing", settings)
}

func testAccNamedConsumerBlock(label, name, settings string) string {
	return fmt.Sprintf(`
resource "datatier_nats_consumer" %[1]q {
  stream = datatier_nats_stream.test.name
  name   = %[2]q
  %[3]s
}
`, label, name, settings)
}

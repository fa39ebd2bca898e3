package nats_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccNATS_replacedParentsKeepTheirDependents(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	forced := name + "-forced"
	server.removeAfterwards(name, forced, "KV_"+name)
	config := func(storage string) string {
		return testAccStreamConfig(name, storage) +
			testAccNamedStreamConfig("forced", forced, storage+"\nforce_destroy = true") +
			testAccKVBucketConfig(name, storage+"\nforce_destroy = true") + `
resource "datatier_nats_consumer" "test" {
  count  = 20
  stream = count.index < 10 ? datatier_nats_stream.test.name : datatier_nats_stream.forced.name
  name   = "c${count.index}"
}

resource "datatier_nats_kv_entry" "test" {
  count            = 10
  bucket           = datatier_nats_kv_bucket.test.name
  key              = "k${count.index}"
  value_wo         = "secret"
  value_wo_version = 1
}`
	}
	workspace := suite.Workspace(t).Config(config(""))
	workspace.Apply()
	server.createConsumer(name, "theirs", `"ack_policy": "all", "max_deliver": 7`)

	workspace.Config(config(`storage = "memory"`)).Apply().Says("3 added, 30 changed, 3 destroyed")
	workspace.Settled()
	server.expectStream(name, `{"config": {"storage": "memory"}, "state": {"consumer_count": 11}}`)
	server.expectConsumer(name, "theirs", `{"config": {"ack_policy": "all", "max_deliver": 7}}`)
	server.expectStream(forced, `{"config": {"storage": "memory"}, "state": {"consumer_count": 10}}`)
	server.expectStream("KV_"+name, `{"config": {"storage": "memory"}, "state": {"messages": 10}}`)
	server.expectValue(name, "k9", "secret")
}

func TestAccNATSStream_replacementThatWouldLoseAConsumerIsUndone(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	server.removeAfterwards(name)
	workspace := suite.Workspace(t).Config(testAccStreamConfig(name, ""))
	workspace.Apply()
	server.createConsumer(name, "theirs", `"ack_policy": "none"`)

	workspace.Config(testAccStreamConfig(name, `retention = "workqueue"`)).
		Fail("apply").Says(`cannot have consumer "theirs"`, "Change or delete that consumer")
	server.expectStream(name, `{"config": {"retention": "limits"}, "state": {"consumer_count": 1}}`)

	acctest.Must(t, server.DeleteConsumer(t.Context(), name, "theirs"))
	workspace.Apply()
	server.expectStream(name, `{"config": {"retention": "workqueue"}}`)
}

func TestAccNATSConsumer_replacementDropsNothingThatIsPublishedMeanwhile(t *testing.T) {
	server, stream := parallel(t), acctest.Name()
	server.removeAfterwards(stream)
	config := func(settings string) string {
		return testAccStreamConfig(stream, interest) + testAccConsumerBlock(settings)
	}
	workspace := suite.Workspace(t).Config(config(""))
	workspace.Apply()
	server.editStream(stream, document{"max_consumers": 1})
	workspace.Config(config("max_waiting = 9")).Fail("plan").Says("while it is replaced",
		"Raise the stream's max_consumers")
	server.editStream(stream, document{"max_consumers": -1})

	// Publishing starts when the provider asks for the old consumer's delete, which is after the guard's last count.
	deletes := must(server.Conn().SubscribeSync("$JS.API.CONSUMER.DELETE." + stream + ".billing"))(t)
	acctest.Must(t, server.Conn().Flush())
	const count = 200
	var publisher errgroup.Group
	publisher.Go(func() error {
		_, err := deletes.NextMsgWithContext(t.Context())
		for i := 0; i < count && err == nil; i++ {
			_, err = server.Publish(context.Background(), stream+".a", nil)
		}
		return err
	})
	workspace.Apply().Says("1 added, 0 changed, 1 destroyed")
	acctest.Must(t, publisher.Wait())
	server.expectMessages(stream, count)
	server.awaitConsumer(stream, "billing", fmt.Sprintf(`{"num_pending": %d}`, count))
	if names := server.consumerNames(stream); !slices.Equal(names, []string{"billing"}) {
		t.Errorf("the stream has the consumers %q", names)
	}
}

func TestAccNATSConsumer_refusedReplacementIsUndone(t *testing.T) {
	server, stream := parallel(t), acctest.Name()
	server.removeAfterwards(stream)
	config := func(settings string) string {
		return testAccStreamConfig(stream, interest+"\nconsumer_max_ack_pending = 10") + testAccConsumerBlock(settings)
	}
	workspace := suite.Workspace(t).Config(config("max_waiting = 8"))
	workspace.Apply()

	workspace.Config(config("max_waiting = 9\nmax_ack_pending = 11")).Fail("apply").Says("old consumer has been put back")
	server.publish(stream+".a", 2)
	server.awaitConsumer(stream, "billing", `{"num_pending": 2, "config": {"max_waiting": 8}}`)
	server.expectStream(stream, `{"state": {"consumer_count": 1}}`)
}

func TestAccNATS_bucketAndItsStreamCannotBothBeDeclared(t *testing.T) {
	parallel(t)
	name := acctest.Name()
	config := testAccKVBucketConfig(name, "") + testAccNamedStreamConfig("kv", "KV_"+name, "") +
		testAccObjectStoreConfig(name, "") + testAccNamedStreamConfig("objects", "OBJ_"+name, "")
	suite.Workspace(t).Config(config).Fail("plan").Says("cannot both be true.*cannot both be true")
}

func TestAccNATS_forceDestroyOfTheServerRemovesWhatItNames(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	server.removeAfterwards(name, "KV_"+name, "OBJ_"+name)
	workspace := suite.Workspace(t)
	config := func(storage string) string {
		return testAccStreamConfig(name, `retention = "interest"`) + testAccConsumerBlock("") +
			testAccObjectStoreConfig(name, storage) +
			testAccKVBucketConfig(name, "") + testAccKVEntryBlock("mode", `value = "on"`)
	}
	workspace.Config(config("")).Apply()
	server.publish(name+".a", 3)
	server.put(name, "theirs", "x")
	must(must(server.ObjectStore(t.Context(), name))(t).PutString(t.Context(), "file", "x"))(t)

	line := fmt.Sprintf(`force_destroy = [%q]`, name)
	forced := "provider \"datatier\" {\nnats {\n" + line + "\n}\n}\n"
	workspace.Config("").Fail("plan").Says("it holds 3 messages", regexp.QuoteMeta(line))
	workspace.Config(forced + config(`storage = "memory"`)).Fail("plan").
		Says("changing storage replaces it, and it holds 1 object")
	workspace.Config(forced).Apply().Says("5 destroyed")
	for _, stream := range []string{name, "KV_" + name, "OBJ_" + name} {
		server.expectNoStream(stream)
	}
}

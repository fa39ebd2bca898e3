package nats_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	natsgo "github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/export"
	natssandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/nats"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/tunnel"
)

func TestAccNATSCluster_scalesAndMovesInPlace(t *testing.T) {
	parallel(t)
	cluster := must(natssandbox.StartCluster(t.Context(), acctest.Sandbox(t), 3))(t)
	server := connect(t, cluster[0].URL())
	config := func(replicas, consumerReplicas int, tag string) string {
		return testAccKVBucketConfig("flags", fmt.Sprintf("replicas = %d", replicas)) +
			testAccStreamConfig("ORDERS", "replicas = 3") + testAccConsumerBlock(fmt.Sprintf("replicas = %d", consumerReplicas)) +
			testAccObjectStoreConfig("files",
				fmt.Sprintf("placement_cluster = %q\nplacement_tags = [%q]", natssandbox.ClusterName, tag))
	}
	workspace := suite.At(cluster[1].URL()).Workspace(t).Config(config(1, 1, "n1"))
	workspace.Apply()
	server.put("flags", "mode", "fast")
	must(must(server.ObjectStore(t.Context(), "files"))(t).PutString(t.Context(), "invoice.pdf", "pages"))(t)

	workspace.Config(config(3, 0, "n2")).Apply().Says("0 added, 3 changed, 0 destroyed")
	// Nothing here waits: the apply must have.
	server.expectSettled("STREAM.INFO.KV_flags", 3)
	server.expectSettled("CONSUMER.INFO.ORDERS.billing", 3)
	server.expectStream("OBJ_files", `{"state": {"messages": 2}, "cluster": {"leader": "n2", "replicas": null,
		"desired": null}}`)
	server.expectValue("flags", "mode", "fast")
	workspace.Settled()

	workspace.Config(config(1, 0, "n2")).Apply().Says("0 added, 1 changed, 0 destroyed")
	server.expectSettled("STREAM.INFO.KV_flags", 1)
	server.expectValue("flags", "mode", "fast")
	workspace.Config(config(1, 0, "nowhere")).Fail("apply").Says("10005", "match the placement")
}

// The provider is told of the leader alone, at a closed port that only the bastion
// can map. When that server dies, it must reach those that were advertised, through the tunnel.
func TestAccNATSCluster_losesItsLeaderDuringApply(t *testing.T) {
	parallel(t)
	const pairs = 10
	box := acctest.Sandbox(t)
	cluster := must(natssandbox.StartCluster(t.Context(), box, 3))(t)
	leader := cluster.Leader()
	survivors := slices.DeleteFunc(slices.Clone(cluster), func(node *natssandbox.Node) bool { return node == leader })
	closed := fmt.Sprint("localhost:", must(box.Port())(t))
	routes := tunnel.Routes{closed: leader.Address}
	for _, node := range survivors {
		routes[node.Address] = node.Address
	}
	bastion := must(tunnel.StartBastion(box, routes))(t)
	server := connect(t, survivors[0].URL())

	// The server announces each stream that it creates.
	created := must(server.Conn().SubscribeSync("$JS.EVENT.ADVISORY.STREAM.CREATED.>"))(t)
	acctest.Must(t, server.Conn().Flush())
	atLoss := make(chan int, 1)
	go func() {
		_, _ = created.NextMsgWithContext(t.Context())
		leader.Stop()
		later, _, _ := created.Pending()
		atLoss <- 1 + later
	}()

	workspace := suite.Workspace(t).Config(`locals { server = "default" }` + "\n" + workload("s", 2*pairs,
		"replicas = 3") +
		providerBlock(fmt.Sprintf("nats {\n url = \"nats://%s\"\n connect_timeout = \"5m\"\n %s}", closed, bastion.Block())))
	workspace.Apply("-parallelism=2").Says(fmt.Sprint(2*pairs, " added"))
	if made := <-atLoss; made >= pairs {
		t.Fatalf("the leader was lost too late, after %d streams", made)
	}
	tunnelled := func(node *natssandbox.Node) bool { return slices.Contains(bastion.Requested(), node.Address) }
	if !slices.ContainsFunc(survivors, tunnelled) {
		t.Errorf("no advertised server was reached through the tunnel: %q", bastion.Requested())
	}

	workspace.Config(`locals { server = "default" }` + "\n" + workload("s", 2*pairs, "replicas = 3") +
		providerBlock(fmt.Sprintf("nats { url = %q }",
			strings.Join([]string{leader.URL(), survivors[0].URL(), survivors[1].URL()}, ","))))
	workspace.Settled()
	if got := len(server.streamNames("s_")); got != pairs {
		t.Errorf("the cluster has %d streams, want %d", got, pairs)
	}
}

// The cluster keeps its own leader throughout, so it would carry out the delete.
func TestAccNATSCluster_replicaWithoutLeaderIsNotBelieved(t *testing.T) {
	parallel(t)
	cluster := must(natssandbox.StartCluster(t.Context(), acctest.Sandbox(t), 5))(t)
	workspace := suite.Workspace(t).Config(testAccStreamConfig("ORDERS", "replicas = 3"))
	workspace.Env["DATATIER_NATS_URL"] = cluster[0].URL()
	workspace.Apply()
	var holders, others natssandbox.Cluster
	group := must(connect(t, cluster[0].URL()).Stream(t.Context(), "ORDERS"))(t).CachedInfo().Cluster
	var stale *natssandbox.Node
	for _, node := range cluster {
		switch node.Name {
		case group.Replicas[0].Name:
			stale = node
		case group.Leader, group.Replicas[1].Name:
			holders = append(holders, node)
		default:
			others = append(others, node)
		}
	}
	server := connect(t, others[0].URL())
	workspace.Env["DATATIER_NATS_URL"] = others[0].URL()

	stale.Stop()
	server.publish("ORDERS.a", 5)
	for _, node := range holders {
		node.Stop()
	}
	acctest.Must(t, stale.Reboot(t.Context()))
	acctest.Eventually(t, "the stale replica to answer", func() error {
		reply, err := server.Conn().Request("$JS.API.STREAM.INFO.ORDERS", nil, time.Second)
		if err == nil && (cluster.Leader() == nil || !bytes.Contains(reply.Data, []byte(`"messages":0`))) {
			return fmt.Errorf("the answer is %s", reply.Data)
		}
		return err
	})

	// The others come back once the provider has had that answer several times.
	asked := must(server.Conn().SubscribeSync("$JS.API.STREAM.INFO.ORDERS"))(t)
	acctest.Must(t, server.Conn().Flush())
	var recovery errgroup.Group
	recovery.Go(func() error {
		for range 6 {
			if _, err := asked.NextMsgWithContext(t.Context()); err != nil {
				return err
			}
		}
		return errors.Join(holders[0].Reboot(t.Context()), holders[1].Reboot(t.Context()))
	})
	workspace.Fail("destroy").Says("it holds 5 messages")
	acctest.Must(t, recovery.Wait())
	server.awaitStream("ORDERS", `{"state": {"messages": 5}}`)
}

func TestAccNATSCluster_deletesAreSeenAtOnceAndListingsOutlastAServer(t *testing.T) {
	parallel(t)
	cluster := must(natssandbox.StartCluster(t.Context(), acctest.Sandbox(t), 3))(t)
	leader := cluster.Leader()
	server, c := connect(t, leader.URL()), clientAt(t, leader.URL())
	// A cluster sometimes drops a request about what it has just deleted. The provider then asks again, and so does this.
	firstAnswer := func(find func() error) error {
		return client.Retry(t.Context(), slog.New(slog.DiscardHandler), time.Minute, client.IsTransient, find)
	}
	for i := range 10 {
		name := fmt.Sprint("GONE", i)
		server.api("STREAM.CREATE."+name, fmt.Sprintf(`{"name": %q, "num_replicas": 3, "storage": "memory"}`, name))
		server.createConsumer(name, "c", `"ack_policy": "explicit"`)
		acctest.Must(t, c.DeleteConsumer(t.Context(), name, "c"))
		acctest.ExpectError(t, firstAnswer(func() error {
			_, err := c.FindConsumer(t.Context(), name, "c")
			return err
		}), "consumer not found")
		acctest.Must(t, c.DeleteStream(t.Context(), name))
		acctest.ExpectError(t, firstAnswer(func() error {
			_, err := c.FindStream(t.Context(), name)
			return err
		}), "stream not found")
	}

	other := cluster[(slices.Index(cluster, leader)+1)%len(cluster)]
	for name, node := range map[string]*natssandbox.Node{"UP": leader, "DOWN": other} {
		server.api("STREAM.CREATE."+name, fmt.Sprintf(`{"name": %q, "placement": {"tags": [%q]}}`, name, node.Name))
		server.createConsumer(name, "of_"+name, `"ack_policy": "explicit"`)
	}
	other.Stop()
	server.await("STREAM.LIST", `{"missing": ["DOWN"]}`)
	files, summary := suite.At(leader.URL()).Export(t, export.Options{})
	summary.Says("no server answers for DOWN")
	acctest.NewOutput(t, files["nats.tf"]).Says("of_UP").Omits("DOWN")
}

// A stand-in gives the answer of a cluster in an election, which a real one gives only at moments of its choosing.
func TestAccNATSCluster_refreshOutlastsAnElection(t *testing.T) {
	parallel(t)
	node := ownServer(t, natssandbox.Options{})
	var refusals atomic.Int32
	connect(t, node.URL()).standIn("electing", "STREAM.INFO", &refusals,
		`{"error": {"code": 503, "err_code": 10008, "description": "JetStream system temporarily unavailable"}}`)

	workspace := suite.Workspace(t).Config(providerBlock(fmt.Sprintf("nats {\n url = %q\n api_prefix = \"electing\"\n}",
		node.URL())) + testAccStreamConfig("ORDERS", ""))
	workspace.Apply()
	refusals.Store(4)
	workspace.Settled()
	if left := refusals.Load(); left >= 0 {
		t.Errorf("the refresh gave up with %d refusals to go", left)
	}
}

// The stand-in gives the answer of a healthy cluster in which GONE was deleted, and NEW made, during the request.
func TestAccNATSCluster_whatComesOrGoesDuringAListIsNotTakenToBeDown(t *testing.T) {
	parallel(t)
	url := ownServer(t, natssandbox.Options{}).URL()
	server := connect(t, url)
	server.createStream("NEW", `"storage": "memory"`)
	server.createStream("OLD", `"storage": "memory"`)
	var answers atomic.Int32
	answers.Store(1)
	server.standIn("changing", "STREAM.LIST", &answers,
		`{"total": 3, "streams": [{"config": {"name": "OLD"}}], "missing": ["GONE", "NEW"]}`)

	suite.Workspace(t).Config(providerBlock(fmt.Sprintf("nats {\n url = %q\n api_prefix = \"changing\"\n}", url)) + `
data "datatier_nats_streams" "all" {}

output "names" { value = join(" ", data.datatier_nats_streams.all.names) }`).Succeed("plan").Says(`names = "NEW OLD"`)
	if answers.Load() > 0 {
		t.Error("the stand-in was not asked")
	}
}

// standIn serves the API under a prefix. It gives its own answer to an operation so many times, and passes all else on.
func (a app) standIn(prefix, answered string, times *atomic.Int32, answer string) {
	a.t.Helper()
	must(a.Conn().Subscribe(prefix+".>", func(request *natsgo.Msg) {
		operation := strings.TrimPrefix(request.Subject, prefix+".")
		if strings.HasPrefix(operation, answered) && times.Add(-1) >= 0 {
			_ = request.Respond([]byte(answer))
			return
		}
		_ = a.Conn().PublishRequest("$JS.API."+operation, request.Reply, request.Data)
	}))(a.t)
	acctest.Must(a.t, a.Conn().Flush())
}

func (a app) expectSettled(operation string, replicas int) {
	a.t.Helper()
	group, _ := a.api(operation, "")["cluster"].(document)
	followers, _ := group["replicas"].([]any)
	if group["leader"] == nil || group["desired"] != nil || len(followers)+1 != replicas {
		a.t.Fatalf("%s has not settled at %d replicas: %v", operation, replicas, group)
	}
}

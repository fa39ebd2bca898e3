package nats_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	natssandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/nats"
)

func TestAccNATS_largePlanSharesAListingAndStillRefuses(t *testing.T) {
	parallel(t)
	url := ownServer(t, natssandbox.Options{}).URL()
	server := connect(t, url)
	requests := must(server.Conn().SubscribeSync("$JS.API.STREAM.>"))(t)
	// expectRequests counts those about streams since its last call.
	expectRequests := func(what string, most int) {
		t.Helper()
		acctest.Must(t, server.Conn().Flush())
		count, _, err := requests.Pending()
		acctest.Must(t, err)
		for range count {
			must(requests.NextMsgWithContext(t.Context()))(t)
		}
		if count > most {
			t.Errorf("%s took %d requests, want at most %d", what, count, most)
		}
	}
	const streams = 20
	config := strings.ReplaceAll(workload("S", 2*streams, `storage = "memory"`), "local.server", `"default"`)
	workspace := suite.At(url).Workspace(t).Config(config)

	server.createStream("THEIRS", `"subjects": ["S.*.theirs"]`)
	output := workspace.Fail("plan")
	for i := range streams {
		output.Says(fmt.Sprintf(`"S.%d.>" overlaps with "S.\*.theirs"`, i))
	}
	acctest.Must(t, server.DeleteStream(t.Context(), "THEIRS"))
	expectRequests("the refused plan", 2*streams)

	workspace.Succeed("plan", "-out=plan")
	expectRequests("the plan of the creates", 12)
	workspace.Succeed("apply", "plan")
	expectRequests("the apply", 3*streams+12)
	workspace.Succeed("plan", "-destroy", "-refresh=false", "-out=plan")
	expectRequests("the plan of the deletes", 12)

	for i := range streams {
		server.publish(fmt.Sprintf("S.%d.a", i), 1)
	}
	output = workspace.Fail("plan", "-destroy", "-refresh=false")
	for i := range streams {
		output.Says(fmt.Sprintf(`"S_%d"[^:]*: it holds 1 message`, i))
	}
}

package nats_test

import (
	"fmt"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccNATSStream_gainsSourceInPlace(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	for _, origin := range []string{name + "-a", name + "-b"} {
		server.createStream(origin, fmt.Sprintf(`"subjects": ["%s.>"]`, origin))
	}
	server.publish(name+"-a.x", 3)
	first := fmt.Sprintf(`
  force_destroy = true

  source {
    name           = "%[1]s-a"
    filter_subject = "%[1]s-a.x"
    start_seq      = 2
  }
`, name)
	workspace := suite.Workspace(t).Config(testAccCopyConfig(name, first))
	workspace.Apply()
	server.awaitStream(name, `{"state": {"messages": 2}, "config": {"subjects": null}}`)

	workspace.Config(testAccCopyConfig(name, first+fmt.Sprintf(`
  allow_atomic = true

  source {
    name       = "%[1]s-b"
    start_time = "2020-01-01T02:00:00+02:00"

    subject_transform {
      source      = "%[1]s-b.>"
      destination = "b.>"
    }
  }

  source {
    name = "REMOTE"

    external {
      api     = "$JS.hub.API"
      deliver = "from.hub"
    }

    consumer {
      name            = "feed"
      deliver_subject = "feed.%[1]s"
    }
  }`, name))).Apply().Says("0 added, 1 changed, 0 destroyed")
	workspace.Settled()
	server.publish(name+"-b.x", 3)
	server.awaitStream(name, fmt.Sprintf(`{"state": {"messages": 5}, "config": {"allow_atomic": true, "sources": [
		{"name": "%[1]s-a", "filter_subject": "%[1]s-a.x", "opt_start_seq": 2},
		{"name": "%[1]s-b", "opt_start_time": "2020-01-01T00:00:00Z", "subject_transforms": [{"src": "%[1]s-b.>",
		"dest": "b.>"}]},
		{"name": "REMOTE", "external": {"api": "$JS.hub.API", "deliver": "from.hub"}, "consumer": {"name": "feed",
		"deliver_subject": "feed.%[1]s"}}]}}`, name))

	workspace.Config(testAccCopyConfig(name, "force_destroy = true")).Apply().Says("0 added, 1 changed, 0 destroyed")
	server.expectStream(name, fmt.Sprintf(`{"state": {"messages": 5}, "config": {"sources": null, "subjects": [%q]}}`,
		name))
	server.removeAfterwards(name)
}

func TestAccNATSStream_mirror(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	origin := name + "-origin"
	server.createStream(origin, fmt.Sprintf(`"subjects": ["%s.>"], "allow_direct": true`, origin))
	server.publish(origin+".x", 4)
	// Made by hand with a time in another zone, which an update must send back as it is.
	server.createStream(name, fmt.Sprintf(`"mirror": {"name": %q, "opt_start_time": "2020-01-01T02:00:00+02:00"}`, origin))
	server.awaitStream(name, `{"state": {"messages": 4}}`)
	mirror := func(startTime, settings string) string {
		return testAccCopyConfig(name,
			fmt.Sprintf("%s\nmirror {\n name = %q\n start_time = %q\n}", settings, origin, startTime))
	}

	workspace := suite.Workspace(t).Config(mirror("2019-12-31T19:00:00-05:00", "") + acctest.ImportBlock(streamAddress,
		name))
	workspace.Apply().Says("1 imported, 0 added, 0 changed")
	workspace.Config(mirror("2019-12-31T19:00:00-05:00",
		`description = "copy"`)).Apply().Says("0 added, 1 changed, 0 destroyed")
	server.expectStream(name, `{"config": {"description": "copy", "mirror_direct": true,
		"mirror": {"opt_start_time": "2020-01-01T02:00:00+02:00"}}}`)

	workspace.Config(mirror("2020-01-01T00:00:00Z",
		"mirror_direct = false")).Fail("apply").Says(
		"Unable to Update.*mirror_direct must be true")
	workspace.Config(mirror("2021-01-01T00:00:00Z", "")).Fail("plan").Says(
		"changing mirror replaces it, and it holds 4 messages")

	workspace.Config(testAccStreamConfig(name, "")).Apply().Says("0 added, 1 changed, 0 destroyed").Omits("Warning: NATS")
	workspace.Settled()
	server.publish(name+".own", 1)
	server.expectStream(name, `{"state": {"messages": 5}, "config": {"mirror": null}}`)
}

func TestAccNATSStream_sourcesUnknownAtPlan(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	workspace := suite.Workspace(t).Config(`resource "terraform_data" "origins" { input = ["ONE", "TWO"] }` +
		testAccCopyConfig(name, `
  dynamic "source" {
    for_each = terraform_data.origins.output
    content { name = source.value }
  }`))
	workspace.Apply()
	workspace.Settled()
	server.expectStream(name, `{"config": {"subjects": null, "sources": [{"name": "ONE"}, {"name": "TWO"}]}}`)
	server.removeAfterwards(name)
}

func testAccCopyConfig(name, settings string) string {
	return fmt.Sprintf(`
resource "datatier_nats_stream" "test" {
  name = %[1]q
  %[2]s
}
`, name, settings)
}

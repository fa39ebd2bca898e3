package rabbitmq_test

import (
	"context"
	"flag"
	"log"
	"runtime"
	"strconv"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	rabbitmqsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/rabbitmq"
	tfrabbitmq "github.com/datatier/terraform-provider-datatier/internal/service/rabbitmq"
)

var suite = acctest.NewSuite(tfrabbitmq.ServicePackage(), rabbitmqsandbox.Service)

func TestMain(m *testing.M) {
	// Many of these tests spend their time waiting for the server's statistics. A -parallel flag still wins.
	if err := flag.Set("test.parallel", strconv.Itoa(max(runtime.GOMAXPROCS(0), 5))); err != nil {
		log.Fatal(err)
	}
	suite.Main(m)
}

var strictURL = sync.OnceValues(func() (string, error) {
	return rabbitmqsandbox.StartStrict(context.Background(), suite.Sandbox())
})

// strictServer returns a second server, whose log can be read: see StartStrict.
func strictServer(t *testing.T) (broker, *acctest.Suite) {
	t.Helper()
	acctest.PreCheck(t)
	address, err := strictURL()
	acctest.Must(t, err)
	return brokerAt(t, address), suite.At(address)
}

// checkDestroy demands that find, given a resource's attributes, finds none of that type.
func checkDestroy[O any](
	t *testing.T, resourceType string, find func(context.Context, *rabbitmq.Client, acctest.Attributes) (O, error),
) resource.TestCheckFunc {
	t.Helper()
	return acctest.CheckDestroy(resourceType, func(attributes acctest.Attributes) error {
		c, err := rabbitmq.New(client.NewSettings(suite.URL(t)))
		if err != nil {
			return err
		}
		defer c.Close()
		if err := c.Ping(t.Context()); err != nil {
			return err
		}
		_, err = find(t.Context(), c, attributes)
		return err
	})
}

// connect returns the provider's client, for a test to which the CLI would add nothing.
func connect(t *testing.T, b broker) *rabbitmq.Client {
	t.Helper()
	c, err := rabbitmq.New(client.NewSettings(b.login.String()))
	acctest.Must(t, err)
	t.Cleanup(c.Close)
	acctest.Must(t, c.Ping(t.Context()))
	return c
}

// parallelBroker begins a parallel test that makes objects by hand, which the sweep would take if they came first.
func parallelBroker(t *testing.T) broker {
	t.Helper()
	b := newBroker(t)
	t.Parallel()
	return b
}

// runSteps is suite.ParallelTest for a test that is parallel already.
func runSteps(t *testing.T, checkDestroy resource.TestCheckFunc, steps ...resource.TestStep) {
	t.Helper()
	resource.Test(t, suite.TestCase(t, checkDestroy, steps...))
}

// parallelWorkspace begins a test that runs single commands.
func parallelWorkspace(t *testing.T) (broker, *acctest.Workspace) {
	t.Helper()
	return parallelBroker(t), suite.Workspace(t)
}

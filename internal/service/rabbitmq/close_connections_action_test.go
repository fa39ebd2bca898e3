package rabbitmq_test

import (
	"fmt"
	"slices"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccRabbitMQCloseConnectionsAction_basic(t *testing.T) {
	b := parallelBroker(t)
	here, there, user := b.newVhost(), b.newVhost(), b.newUser("")
	dial := func(as broker, vhost string) *amqp.Connection {
		b.permit(vhost, as.login.User.Username(), ".*")
		connection, err := as.dial(vhost)
		acctest.Must(t, err)
		return connection
	}
	userHere, userThere, adminHere := dial(b.as(user, acctest.Password), here), dial(
		b.as(user, acctest.Password),
		there,
	), dial(b, here)
	closeConnections := func(config string, closed *amqp.Connection, open ...*amqp.Connection) {
		t.Helper()
		progress, err := suite.Invoke(t.Context(), t, "datatier_rabbitmq_close_connections", config)
		acctest.Must(t, err)
		if !slices.Contains(progress, "Closed 1 connection") {
			t.Fatalf("%s: the progress was %q", config, progress)
		}
		awaitClosed(t, closed)
		for _, connection := range open {
			_, err := connection.Channel()
			acctest.Must(t, err)
		}
	}

	told := userHere.NotifyClose(make(chan *amqp.Error, 1))
	closeConnections(fmt.Sprintf(`{"user": %q, "vhost": %q, "reason": "New password"}`, user, here), userHere, userThere,
		adminHere)
	acctest.ExpectError(t, <-told, "New password")
	closeConnections(fmt.Sprintf(`{"vhost": %q}`, here), adminHere, userThere)
	closeConnections(fmt.Sprintf(`{"user": %q}`, user), userThere)

	for config, want := range map[string]string{`{}`: "At least one", `{"vhost": "tf-acc-missing"}`: "tf-acc-missing"} {
		_, err := suite.Invoke(t.Context(), t, "datatier_rabbitmq_close_connections", config)
		acctest.ExpectError(t, err, want)
	}
}

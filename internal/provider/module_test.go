package provider_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/valkey-io/valkey-go"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/names"
)

// store stands in for a secret store. It writes each service's URLs to a file.
const store = `
resource "terraform_data" "urls" {
  for_each         = local.services
  triggers_replace = module.service[each.key].password_version

  provisioner "local-exec" {
    command     = "printf %s \"$URLS\" > ${each.key}.json"
    environment = { URLS = jsonencode(module.service[each.key].urls) }
  }
}
`

type serviceURLs struct{ PostgreSQL, RabbitMQ, Valkey string }

// It runs alone, so that the servers hold still under the demo's export.
func TestAccServiceModule_addsRotatesAndRemovesInOneApplyEach(t *testing.T) {
	workspace := newWorkspace(t, acctest.CLI())
	useFleet(t, workspace)
	administrator := workspace.Env[names.PostgreSQL.Variable(names.DefaultServer, names.SettingURL)]
	acctest.Must(t, os.Remove(filepath.Join(workspace.Dir, "versions.tf")))
	copyFiles(t, "examples/modules/service/*.tf", filepath.Join(workspace.Dir, "modules", "service"))
	acctest.Must(t, workspace.Write("store.tf", store))
	passwords := map[string]map[string]string{}
	setPasswords := func(service, text string) {
		passwords[service] = map[string]string{"postgresql": text + "p", "rabbitmq": text + "r", "valkey": text + "v"}
		encoded, err := json.Marshal(passwords)
		acctest.Must(t, err)
		workspace.Env["TF_VAR_passwords"] = string(encoded)
	}
	urlsOf := func(service string) (urls serviceURLs) {
		acctest.Must(t, json.Unmarshal([]byte(workspace.Read(service+".json")), &urls))
		return urls
	}

	services := []string{"orders", "billing", "search"}
	for _, service := range services {
		setPasswords(service, acctest.Password+"/@:?#"+service)
	}
	const third = "services = {\nsearch = { queues = [], password_version = 1 }\n"
	config := strings.Replace(firstConfiguration(t, "services.md"), "services = {\n", third, 1)
	workspace.Config(config).Succeed("get")
	workspace.Apply()
	for _, service := range services {
		execute(t, administrator, service, fmt.Sprintf("SET ROLE %[1]s_owner; CREATE TABLE events (id serial)", service))
		expectLogins(t, service, urlsOf(service), true)
	}
	workspace.Settled()
	execute(t, administrator, "postgres", "GRANT orders_owner TO billing")
	workspace.Apply().Says("0 added, 1 changed, 0 destroyed")

	old := urlsOf("billing")
	setPasswords("billing", "another one")
	config = strings.Replace(config, `["invoices"], password_version = 1`, `["invoices"], password_version = 2`, 1)
	workspace.Config(config).Apply()
	expectLogins(t, "billing", old, false)
	expectLogins(t, "billing", urlsOf("billing"), true)

	execute(t, administrator, "postgres", "GRANT CONNECT ON DATABASE postgres TO orders")
	config = strings.Replace(config, "orders  = {", "# orders = {", 1)
	workspace.Config(config).Fail("plan").Says(`postgresql block [^=]* force_destroy = \["orders"\]`)
	workspace.Config(config + blocksOf(t, "services.md")[3].text).Apply().Says("CONNECT")
	expectLogins(t, "orders", urlsOf("orders"), false)
	execute(t, administrator, "postgres", "CREATE DATABASE orders") // The name is free.
	expectLogins(t, "search", urlsOf("search"), true)
	workspace.Settled()
	if state := workspace.Read("terraform.tfstate"); strings.Contains(state, "another one") || strings.Contains(state, "it's a") {
		t.Error("a password is in the state")
	}
}

func execute(t *testing.T, url, database, statements string) {
	t.Helper()
	config, err := pgx.ParseConfig(url)
	acctest.Must(t, err)
	config.Database = database
	connection, err := pgx.ConnectConfig(t.Context(), config)
	acctest.Must(t, err)
	defer connection.Close(t.Context())
	_, err = connection.Exec(t.Context(), statements)
	acctest.Must(t, err)
}

// expectLogins writes with each URL, as the service would.
func expectLogins(t *testing.T, service string, urls serviceURLs, work bool) {
	t.Helper()
	for name, err := range map[string]error{
		"PostgreSQL": insertRow(t, urls.PostgreSQL), "RabbitMQ": publish(t, urls.RabbitMQ), "Valkey": setKey(t, urls.Valkey, service),
	} {
		if (err == nil) != work {
			t.Errorf("%s on %s: got %v, want it to work: %t", service, name, err, work)
		}
	}
}

func insertRow(t *testing.T, url string) error {
	connection, err := pgx.Connect(t.Context(), url)
	if err != nil {
		return err
	}
	defer connection.Close(t.Context())
	_, err = connection.Exec(t.Context(), "INSERT INTO events DEFAULT VALUES")
	return err
}

func publish(t *testing.T, url string) error {
	connection, err := amqp.Dial(url)
	if err != nil {
		return err
	}
	defer connection.Close()
	channel, err := connection.Channel()
	if err == nil {
		err = channel.Confirm(false)
	}
	if err != nil {
		return err
	}
	confirmation, err := channel.PublishWithDeferredConfirmWithContext(t.Context(), "", "placed", false, false, amqp.Publishing{})
	if err == nil && !confirmation.Wait() {
		return errors.New("the message was refused")
	}
	return err
}

func setKey(t *testing.T, url, service string) error {
	options, err := valkey.ParseURL(url)
	if err != nil {
		return err
	}
	options.DisableCache, options.ForceSingleClient = true, true
	connection, err := valkey.NewClient(options)
	if err != nil {
		return err
	}
	defer connection.Close()
	return connection.Do(t.Context(), connection.B().Set().Key(service+":seen").Value("1").Build()).Error()
}

package valkey_test

import (
	"fmt"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
)

func TestAccValkeySweepers_takeOnlyTestObjects(t *testing.T) {
	parallel(t)
	server := at(startNode(t, valkeybox.Options{}))
	for _, name := range []string{"tf_acc_leak", "kept"} {
		server.run(t, "ACL", "SETUSER", name)
		server.run(t, "FUNCTION", "LOAD", libraryCode(name, "1"))
		server.run(t, "XGROUP", "CREATE", "orders", name, "$", "MKSTREAM")
		server.in("1").run(t, "XGROUP", "CREATE", name, "workers", "$", "MKSTREAM")
	}
	server.run(t, "XADD", "orders", "*", "total", "10")
	server.run(t, "XREADGROUP", "GROUP", "tf_acc_leak", "worker", "STREAMS", "orders", ">")
	server.run(t, "MSET", "tf-acc-key", "x", "tfxacc", "x")

	for _, sweeper := range suite.Service.Sweepers(string(server)) {
		acctest.Must(t, sweeper.Run(t.Context()))
	}
	left := fmt.Sprint(server.strings(t, "ACL", "USERS"), server.libraries(t), server.groups(t, "orders"),
		server.in("1").strings(t, "KEYS", "*"), server.strings(t, "KEYS", "tf*"))
	expect(t, "what is left", left, "[default kept] [kept]kept[kept] [tfxacc]")
}

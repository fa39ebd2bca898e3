package valkey

import (
	"fmt"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/relay"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
)

func TestAccUser_eachStepIsOneRoundTrip(t *testing.T) {
	for _, noACLFile := range []bool{false, true} {
		t.Run(fmt.Sprint("noACLFile=", noACLFile), func(t *testing.T) {
			ctx, box := t.Context(), acctest.Sandbox(t)
			node, err := valkeybox.Start(ctx, box, valkeybox.Options{NoACLFile: noACLFile})
			acctest.Must(t, err)
			link, err := relay.Start(box, node.Address())
			acctest.Must(t, err)
			c := newClient(t, client.NewSettings("valkey://:"+valkeybox.Password+"@"+link.Address), Options{})
			acctest.Must(t, c.Ping(ctx))
			link.Reset()
			step := func(name string, err error) {
				t.Helper()
				if trips := link.Reset().RoundTrips; err != nil || trips > 1 {
					t.Errorf("%s took %d round trips: %v", name, trips, err)
				}
			}

			written, err := c.CreateUser(ctx, User{Name: "app", Enabled: true}, "secret")
			step("the create", err)
			acctest.Must(t, node.Do(ctx, "AUTH", "app", "secret").Error())
			known := Whereabouts{InMemory: written.InMemory}
			step("the check", c.CheckDeletionLasts(ctx, "app", known))
			step("the delete", c.DeleteUser(ctx, "app", known))
			expectKind(t, node.Do(ctx, "AUTH", "app", "secret").Error(), nil, "WRONGPASS")
		})
	}
}

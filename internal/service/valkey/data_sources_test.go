package valkey_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccValkeyServerDataSource_basic(t *testing.T) {
	server, product := shared(t), "valkey"
	if server.info(t, "valkey_version") == "" {
		product = "redis"
	}
	suite.ParallelTest(t, nil, resource.TestStep{
		Config: `data "datatier_valkey_server" "test" {}`,
		ConfigStateChecks: acctest.Expect("data.datatier_valkey_server.test", map[string]knownvalue.Check{
			"product": knownvalue.StringExact(product),
			"version": knownvalue.StringExact(server.info(t, product+"_version")),
			"mode":    knownvalue.StringExact("standalone"),
			"nodes": knownvalue.ListExact([]knownvalue.Check{knownvalue.ObjectExact(map[string]knownvalue.Check{
				"address": knownvalue.StringRegexp(regexp.MustCompile(":" + server.info(t, "tcp_port") + "$")),
				"primary": knownvalue.Bool(true),
			})}),
		}),
	})
}

func TestAccValkeyUserDataSources_basic(t *testing.T) {
	prefix, server := acctest.Name(), shared(t)
	server.run(t, "ACL", "SETUSER", prefix+"-a", "on", ">one", ">two", "~k", "+get", "(~log +xadd)")
	server.run(t, "ACL", "SETUSER", prefix+"-b", "nopass")
	t.Cleanup(func() { server.run(t, "ACL", "DELUSER", prefix+"-a", prefix+"-b") })
	text := func(value string) []knownvalue.Check { return []knownvalue.Check{knownvalue.StringExact(value)} }
	first := map[string]knownvalue.Check{
		"enabled":           knownvalue.Bool(true),
		"keys":              knownvalue.SetExact(text("~k")),
		"channels":          knownvalue.SetSizeExact(0),
		"commands":          knownvalue.ListExact(text("+get")),
		"password_count":    knownvalue.Int64Exact(2),
		"password_required": knownvalue.Bool(true),
		"selectors": knownvalue.ListExact([]knownvalue.Check{
			knownvalue.ObjectPartial(map[string]knownvalue.Check{"keys": knownvalue.SetExact(text("~log"))}),
		}),
	}

	suite.ParallelTest(t, nil,
		resource.TestStep{
			Config:      fmt.Sprintf(`data "datatier_valkey_user" "test" { name = %q }`, prefix),
			ExpectError: regexp.MustCompile(`(?s)Unable to Read Valkey User.*does\s+not\s+exist`),
		},
		resource.TestStep{
			Config: fmt.Sprintf(`
data "datatier_valkey_user" "test" { name = "%[1]s-a" }
data "datatier_valkey_users" "test" { name_prefix = %[1]q }
data "datatier_valkey_users" "none" { name_prefix = "%[1]s-c" }
`, prefix),
			ConfigStateChecks: slices.Concat(
				acctest.Expect("data.datatier_valkey_user.test", first),
				acctest.Expect("data.datatier_valkey_users.test", map[string]knownvalue.Check{
					"names": knownvalue.ListExact(slices.Concat(text(prefix+"-a"), text(prefix+"-b"))),
					"users": knownvalue.ListExact([]knownvalue.Check{
						knownvalue.ObjectPartial(first),
						knownvalue.ObjectPartial(map[string]knownvalue.Check{
							"enabled": knownvalue.Bool(false), "password_required": knownvalue.Bool(false),
						}),
					}),
				}),
				acctest.Expect("data.datatier_valkey_users.none",
					map[string]knownvalue.Check{"names": knownvalue.ListSizeExact(0), "users": knownvalue.ListSizeExact(0)}),
			),
		},
	)
}

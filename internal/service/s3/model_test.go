package s3_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest/model"
	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// s3Model has an application's object in the bucket "invoices".
func s3Model(t *testing.T) model.Model {
	server := seaweedFS(t)
	prefix := server.name()
	invoices := prefix + "-invoices"
	return model.Model{
		Resources: modelResources(server, prefix),
		Facts:     modelFacts,
		Observe:   func() []string { return observeFacts(server, prefix) },
		Fill:      func() { server.put(invoices, "application", "data") },
		Data:      func() string { return server.get(invoices, "application") },
	}
}

func modelResources(server app, prefix string) []model.Resource {
	tags := model.OneOf(nil, model.Arguments{"team": "shop"}, model.Arguments{"team": "billing"})
	resources := []model.Resource{
		{
			Name: "invoices", Type: "datatier_s3_bucket", HoldsData: true,
			Arguments: model.Arguments{"name": prefix + "-invoices", "versioning": true, "tags": tags},
		},
		{
			// Its managed objects leave versions, and are overwritten by hand.
			Name: "site", Type: "datatier_s3_bucket",
			Arguments: model.Arguments{
				"name": model.OneOf(prefix+"-site", prefix+"-www"), "versioning": model.OneOf(true, false), "tags": tags, "force_destroy": true,
			},
			ByHand: map[string]func(model.Instance){
				"version it": func(i model.Instance) { server.versioned(i.Text("name")) },
				"delete it":  func(i model.Instance) { server.remove(i.Text("name")) },
			},
		},
	}
	child := func(name, kind string, arguments model.Arguments, byHand func(bucket string, i model.Instance)) {
		resources = append(resources, model.Resource{
			Name: name, Type: "datatier_s3_" + kind, Arguments: arguments,
			ByHand: map[string]func(model.Instance){"overwrite it": func(i model.Instance) { byHand(i.Text("bucket"), i) }},
		})
	}
	site := model.Parent("site", "name")
	either := model.OneOf(model.Parent("invoices", "name"), site)
	policy := func(action string) any {
		before, after, _ := strings.Cut(publicPolicy("NAME", action), "NAME")
		return model.Join(before, site, after)
	}
	child("public", "bucket_policy", model.Arguments{"bucket": site, "policy": model.OneOf(policy("s3:GetObject"), policy("s3:PutObject"))},
		func(bucket string, _ model.Instance) { server.setPolicy(bucket, "s3:DeleteObject") })
	child("expiry", "bucket_lifecycle",
		model.Arguments{
			// Objects keep the shorter expiry, though none is due while the test runs.
			"bucket": either, "allow_data_loss": true, "rule": model.Block{"id": "old", "expire_after_days": model.OneOf(30, 60)},
		},
		func(bucket string, _ model.Instance) { server.setLifecycle(bucket, expiry("other", 90)) })
	child("browsers", "bucket_cors", model.Arguments{"bucket": either, "rule": model.Block{
		"allowed_origins": []string{"*"}, "allowed_methods": model.OneOf([]string{"GET"}, []string{"PUT"}),
	}}, func(bucket string, _ model.Instance) { server.setCORS(bucket) })
	for _, name := range []string{"robots", "index"} {
		child(name, "object", model.Arguments{
			"bucket": either, "key": model.OneOf(name, "shared"), "content": model.OneOf("one", "two"), "force_destroy": true,
		}, func(bucket string, i model.Instance) { server.put(bucket, i.Text("key"), "by hand") })
	}
	return resources
}

var policyAction = regexp.MustCompile(`s3:\w+Object`)

func modelFacts(config model.Config) []string {
	var facts []string
	for _, i := range config {
		bucket := i.Text("bucket")
		switch strings.TrimPrefix(i.Type, "datatier_s3_") {
		case "bucket":
			facts = append(facts, fmt.Sprintln("bucket", i.Text("name"), i.Bool("versioning"), i.Map("tags").Text("team")))
		case "bucket_policy":
			facts = append(facts, fmt.Sprintln("policy", bucket, policyAction.FindString(i.Text("policy"))))
		case "bucket_lifecycle":
			facts = append(facts, fmt.Sprintln("lifecycle", bucket, "old Enabled", i.Blocks("rule")[0].Text("expire_after_days")))
		case "bucket_cors":
			facts = append(facts, fmt.Sprintln("cors", bucket, "[*]", i.Blocks("rule")[0].List("allowed_methods"), "[] [] 0"))
		case "object":
			facts = append(facts, fmt.Sprintln("object", bucket, i.Text("key"), i.Text("content")))
		}
	}
	return facts
}

func observeFacts(server app, prefix string) []string {
	var facts []string
	for _, bucket := range server.buckets(prefix) {
		settings := server.settings(bucket)
		_, team, _ := strings.Cut(settings, "team=")
		facts = append(facts, fmt.Sprintln("bucket", bucket, strings.HasPrefix(settings, "Enabled"), team))
		for kind, value := range map[string]string{
			"policy": policyAction.FindString(server.policy(bucket)), "lifecycle": server.lifecycle(bucket), "cors": server.cors(bucket),
		} {
			if value != "" {
				facts = append(facts, fmt.Sprintln(kind, bucket, value))
			}
		}
		for _, key := range client.Without(server.keys(bucket), []string{"application"}) {
			facts = append(facts, fmt.Sprintln("object", bucket, key, server.get(bucket, key)))
		}
	}
	return facts
}

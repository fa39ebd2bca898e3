package nats

import "github.com/datatier/terraform-provider-datatier/internal/framework/report"

// rule is a combination of settings that the server refuses, or silently overrides.
type rule struct {
	broken    bool
	attribute string
	reason    string
}

func firstBroken(rules ...rule) error {
	for _, r := range rules {
		if r.broken {
			return report.AttributeErrorf(r.attribute, "%s %s", r.attribute, r.reason)
		}
	}
	return nil
}

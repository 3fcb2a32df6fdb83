package otlp

import (
	"encoding/hex"
	"encoding/json"
	"math"
	"strconv"
)

// OTLP's JSON is protobuf's, except that ids are in hex and enums are numbers.
type (
	jsonRequest struct {
		ResourceSpans [1]struct {
			Resource struct {
				Attributes []jsonAttribute `json:"attributes"`
			} `json:"resource"`
			ScopeSpans [1]struct {
				Scope jsonScope  `json:"scope"`
				Spans []jsonSpan `json:"spans"`
			} `json:"scopeSpans"`
		} `json:"resourceSpans"`
	}
	jsonScope struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	}
	jsonSpan struct {
		Trace      string          `json:"traceId"`
		ID         string          `json:"spanId"`
		Parent     string          `json:"parentSpanId,omitempty"`
		Name       string          `json:"name"`
		Kind       int             `json:"kind"`
		Start      uint64          `json:"startTimeUnixNano,string"`
		End        uint64          `json:"endTimeUnixNano,string"`
		Attributes []jsonAttribute `json:"attributes,omitempty"`
		Status     jsonStatus      `json:"status"`
	}
	jsonStatus struct {
		Message string `json:"message,omitempty"`
		Code    uint64 `json:"code"`
	}
	jsonAttribute struct {
		Key   string    `json:"key"`
		Value jsonValue `json:"value"`
	}
	jsonValue struct {
		String *string `json:"stringValue,omitempty"`
		Bool   *bool   `json:"boolValue,omitempty"`
		Int    string  `json:"intValue,omitempty"`
		Double any     `json:"doubleValue,omitempty"`
	}
)

func (b batch) json() []byte {
	var request jsonRequest
	request.ResourceSpans[0].Resource.Attributes = jsonAttributes(b.resource)
	scope := &request.ResourceSpans[0].ScopeSpans[0]
	scope.Scope = jsonScope{scopeName, b.version}
	for _, s := range b.spans {
		span := jsonSpan{
			Trace: hex.EncodeToString(s.Trace[:]), ID: hex.EncodeToString(s.ID[:]), Name: s.Name, Kind: kindInternal,
			Start: nanoseconds(s.Start), End: nanoseconds(s.End), Attributes: jsonAttributes(s.Attributes), Status: jsonStatus{s.Error, s.status()},
		}
		if s.Parent != [8]byte{} {
			span.Parent = hex.EncodeToString(s.Parent[:])
		}
		scope.Spans = append(scope.Spans, span)
	}
	text, _ := json.Marshal(request) // it holds nothing that cannot be encoded
	return text
}

func jsonAttributes(attributes []Attribute) []jsonAttribute {
	all := make([]jsonAttribute, len(attributes))
	for i, a := range attributes {
		all[i].Key = a.Key
		switch v := a.Value.(type) {
		case string:
			all[i].Value.String = &v
		case bool:
			all[i].Value.Bool = &v
		case int64:
			all[i].Value.Int = strconv.FormatInt(v, 10)
		case float64:
			all[i].Value.Double = jsonDouble(v)
		}
	}
	return all
}

func jsonDouble(v float64) any {
	switch {
	case math.IsNaN(v):
		return "NaN"
	case math.IsInf(v, 1):
		return "Infinity"
	case math.IsInf(v, -1):
		return "-Infinity"
	}
	return v
}

func rejectedInJSON(answer []byte) int64 {
	var response struct {
		PartialSuccess struct {
			RejectedSpans json.Number `json:"rejectedSpans"`
		} `json:"partialSuccess"`
	}
	_ = json.Unmarshal(answer, &response) // a success that cannot be read is still one
	rejected, _ := response.PartialSuccess.RejectedSpans.Int64()
	return rejected
}

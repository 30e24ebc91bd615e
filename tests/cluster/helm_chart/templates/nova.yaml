{{- $labels := merge (dict "application" "nova" "release_group" .Release.Name) .Values.pod.labels.default }}
{{- $components := dict "nova-api-osapi" "os-api" "nova-backups" "backups" }}
{{- /* As upstream's, the DaemonSets share one selector. Each has its operators for the host and the label. */}}
{{- $nodes := dict "nova-compute-default-0a" (list "NotIn" "NotIn") "nova-compute-cmp-1-1b" (list "In" "NotIn") "nova-compute-gpu-2c" (list "NotIn" "In") }}
{{- range $name := keys $components $nodes | sortAlpha }}
{{- $own := merge (dict "component" (get $components $name | default "compute")) $labels | toJson }}
---
apiVersion: apps/v1
kind: {{ hasKey $nodes $name | ternary "DaemonSet" "Deployment" }}
metadata: {name: {{ $name }}}
spec:
  selector: {matchLabels: {{ $own }}}
  template:
    metadata: {labels: {{ $own }}}
    spec:
      {{- with get $nodes $name }}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: kubernetes.io/hostname, operator: {{ first . }}, values: [cmp-1]}
                  - {key: gpu, operator: {{ last . }}, values: ["true"]}
      {{- end }}
      initContainers: [{name: old-init, image: nova}]
      containers: [{name: old, image: nova, volumeMounts: [{name: old-etc, mountPath: /etc/nova}]}]
      volumes: [{name: old-etc, secret: {secretName: nova-etc}}]
{{- end }}
---
apiVersion: v1
kind: Service
metadata: {name: nova-api}
spec:
  ports: [{name: old, port: 8774}]
  selector: {{ merge (dict "component" "os-api") $labels | toJson }}
---
apiVersion: v1
kind: Secret
metadata: {name: nova-etc}
stringData: {password: {{ .Values.endpoints.oslo_db.auth.nova.password }}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: nova-data}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}

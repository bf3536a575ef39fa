// A stand-in for the part of Unity's API that BuildLevel.cs uses. It keeps what it is given, and refuses the sizes
// that Unity refuses. Main runs the menu item in the current folder, and prints the terrains and what was placed.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.Serialization.Json;
using System.Text;
using UnityEngine;

static class Program
{
    public static void Require(bool holds, string rule) { if (!holds) throw new Exception(rule); }
    static string List<T>(IEnumerable<T> all) { return "[" + string.Join(",", all) + "]"; }
    static string Text(Vector3 at) { return List(new[] { at.x, at.y, at.z }); }

    static void Main()
    {
        System.Threading.Thread.CurrentThread.CurrentCulture = System.Globalization.CultureInfo.InvariantCulture;
        typeof(Program).Assembly.GetTypes().Single(it => it.Name == "BuildLevel").GetMethod("Build").Invoke(null, null);
        var terrains = new List<string>();
        foreach (GameObject thing in GameObject.All.Where(it => it.GetComponent<Terrain>() != null))
        {
            TerrainData data = thing.GetComponent<Terrain>().data;
            var trees = data.trees.Select(it => List(new[] { it.position.x, it.position.y, it.position.z, it.rotation }));
            terrains.Add($"{{\"corner\":{Text(thing.transform.localPosition)},\"size\":{Text(data.size)},\"side\":{data.heightmapResolution}," +
                $"\"heights\":{List(data.heights.Cast<float>())},\"ground\":{List(data.holes.Cast<bool>().Select(it => it ? 1 : 0))}," +
                $"\"trees\":{List(trees)},\"cover\":{data.cover}}}");
        }
        Transform beacon = GameObject.All.Single(it => it.name == "Beacon").transform;
        Quaternion turn = beacon.localRotation;
        string rotation = List(new[] { turn.x, turn.y, turn.z, turn.w });
        Console.WriteLine($"RESULT {{\"terrains\":{List(terrains)},\"beacon\":[{Text(beacon.localPosition)},{rotation},{Text(beacon.localScale)}]}}");
    }
}

namespace UnityEngine
{
    public struct Vector2 { public Vector2(float x, float y) { } }
    [Serializable] public struct Vector3 { public float x, y, z; public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; } }
    [Serializable] public struct Quaternion { public float x, y, z, w; }
    [Serializable] public struct Color { public float r, g, b, a; public Color gamma => this; }
    public struct Color32 { public Color32(byte r, byte g, byte b, byte a) { } }
    public enum LightType { Spot, Directional, Point }
    public enum LightShadows { None, Hard, Soft }
    public enum DetailRenderMode { GrassBillboard, VertexLit, Grass }
    public enum DetailScatterMode { CoverageMode, InstanceCountMode }

    public static class JsonUtility
    {
        public static T FromJson<T>(string text) { return (T)new DataContractJsonSerializer(typeof(T)).ReadObject(new MemoryStream(Encoding.UTF8.GetBytes(text))); }
    }

    public class Object { public virtual string name { get; set; } public static void DestroyImmediate(Object thing) { } }
    public class Mesh : Object { }
    public class Texture2D : Object { }
    public class Material : Object { public bool enableInstancing; public Material(Material source) { } }

    public class GameObject : Object
    {
        public static readonly List<GameObject> All = new List<GameObject>();
        readonly List<Component> components = new List<Component>();
        public string tag;
        public Transform transform => GetComponent<Transform>();
        public GameObject(string name = "") { this.name = name; AddComponent<Transform>(); All.Add(this); }
        public T AddComponent<T>() where T : Component { T made = Activator.CreateInstance<T>(); made.gameObject = this; components.Add(made); return made; }
        public T GetComponent<T>() { return components.OfType<T>().FirstOrDefault(); }
        public T[] GetComponentsInChildren<T>() { return components.OfType<T>().Concat(transform.children.SelectMany(it => it.gameObject.GetComponentsInChildren<T>())).ToArray(); }
    }

    public class Component : Object { public GameObject gameObject; public T GetComponent<T>() { return gameObject.GetComponent<T>(); } }
    public class Behaviour : Component { public bool enabled; }

    public class Transform : Component
    {
        internal readonly List<Transform> children = new List<Transform>();
        public Vector3 localPosition, localScale;
        public Quaternion localRotation;
        public void SetParent(Transform parent, bool worldPositionStays) { parent.children.Add(this); }
    }

    public class MeshFilter : Component { public Mesh sharedMesh; }
    public class Renderer : Behaviour { public Material sharedMaterial; public Material[] sharedMaterials; public Rendering.ShadowCastingMode shadowCastingMode; }
    public class MeshRenderer : Renderer { }
    public class LineRenderer : Renderer { public int positionCount; public void SetPositions(Vector3[] positions) { } }
    public class MeshCollider : Behaviour { public Mesh sharedMesh; }
    public class CapsuleCollider : Behaviour { public float radius, height; }
    public class TerrainCollider : Behaviour { }
    public class Light : Behaviour { public LightType type; public Color color; public float intensity, range, spotAngle, innerSpotAngle; public LightShadows shadows; }
    public class Camera : Behaviour { public static Camera main; public bool orthographic; public float fieldOfView, orthographicSize, nearClipPlane, farClipPlane; }
    public struct LOD { public float screenRelativeTransitionHeight; public LOD(float height, Renderer[] renderers) { screenRelativeTransitionHeight = height; } }

    public class LODGroup : Component
    {
        public void SetLODs(LOD[] lods) { Program.Require(lods.Zip(lods.Skip(1), (a, b) => a.screenRelativeTransitionHeight > b.screenRelativeTransitionHeight).All(it => it), "LODs must shrink"); }
    }

    public class TerrainLayer : Object { public Texture2D diffuseTexture, normalMapTexture, maskMapTexture; public Vector2 tileSize; }
    public class TreePrototype { public GameObject prefab; }
    public struct TreeInstance { public Vector3 position; public float widthScale, heightScale, rotation; public Color32 color, lightmapColor; public int prototypeIndex; }

    public class DetailPrototype
    {
        public GameObject prototype;
        public bool usePrototypeMesh, useInstancing;
        public DetailRenderMode renderMode;
        public float alignToGround, minWidth, maxWidth, minHeight, maxHeight;
    }

    public class TerrainData : Object
    {
        internal float[,] heights;
        internal bool[,] holes;
        internal TreeInstance[] trees;
        internal int cover;
        public int heightmapResolution, alphamapResolution;
        public Vector3 size;
        public TerrainLayer[] terrainLayers;
        public TreePrototype[] treePrototypes;
        public DetailPrototype[] detailPrototypes;
        public void SetHoles(int xBase, int yBase, bool[,] holes) { this.holes = holes; }
        public void SetDetailResolution(int detailResolution, int resolutionPerPatch) { }
        public void SetDetailScatterMode(DetailScatterMode scatterMode) { }
        public void SetDetailLayer(int xBase, int yBase, int layer, int[,] details) { cover += detailPrototypes[layer] == null ? 0 : details.Cast<int>().Sum(); }

        public void SetHeights(int xBase, int yBase, float[,] heights)
        {
            Program.Require(Enumerable.Range(5, 8).Any(power => heightmapResolution == (1 << power) + 1), "a side is a power of two and one");
            Program.Require(heights.Cast<float>().All(it => it >= 0 && it <= 1), "heights are from 0 to 1");
            this.heights = heights;
        }

        public void SetAlphamaps(int x, int y, float[,,] map)
        {
            Program.Require(map.GetLength(0) == alphamapResolution && map.GetLength(2) == terrainLayers.Length, "the weights fit the layers");
            Program.Require(Math.Abs(map.Cast<float>().Sum(it => (double)it) / alphamapResolution / alphamapResolution - 1) < 0.002, "weights sum to 1");
        }

        public void SetTreeInstances(TreeInstance[] instances, bool snapToHeightmap)
        {
            Program.Require(instances.All(it => treePrototypes[it.prototypeIndex].prefab.GetComponent<LODGroup>() != null), "a tree has a LODGroup");
            trees = instances;
        }
    }

    public class Terrain : Behaviour
    {
        internal TerrainData data;
        public bool allowAutoConnect, drawInstanced;
        public float heightmapPixelError, detailObjectDistance;

        public static GameObject CreateTerrainGameObject(TerrainData data)
        {
            var thing = new GameObject("Terrain");
            thing.AddComponent<Terrain>().data = data;
            thing.AddComponent<TerrainCollider>();
            return thing;
        }
    }
}

namespace UnityEngine.Rendering { public enum ShadowCastingMode { Off, On } }
namespace UnityEngine.SceneManagement { public struct Scene { public GameObject[] GetRootGameObjects() { return new GameObject[0]; } } }

namespace UnityEditor
{
    using Object = UnityEngine.Object;

    public class MenuItem : Attribute { public MenuItem(string itemName) { } }
    public enum TextureImporterType { Default, NormalMap }
    public class AssetImporter { public static AssetImporter GetAtPath(string path) { return File.Exists(path) ? new TextureImporter() : null; } public void SaveAndReimport() { } }
    public class TextureImporter : AssetImporter { public TextureImporterType textureType; public bool sRGBTexture; }

    public static class EditorUtility
    {
        public static void DisplayProgressBar(string title, string info, float progress) { }
        public static void ClearProgressBar() { }
        public static void SetDirty(Object target) { }
    }

    public static class PrefabUtility
    {
        public static GameObject SaveAsPrefabAsset(GameObject instanceRoot, string assetPath) { return instanceRoot; }
        public static Object InstantiatePrefab(Object asset) { var made = new GameObject(); ((GameObject)asset).transform.SetParent(made.transform, false); return made; }
    }

    public static class AssetDatabase
    {
        public static void Refresh() { }
        public static void SaveAssets() { }
        public static void CreateAsset(Object asset, string path) { }
        public static bool IsValidFolder(string path) { return Directory.Exists(path); }
        public static string CreateFolder(string parentFolder, string newFolderName) { return ""; }
        public static string[] FindAssets(string filter) { return Directory.GetFiles("Assets", "*" + filter + "*", SearchOption.AllDirectories); }
        public static string GUIDToAssetPath(string guid) { return guid; }

        public static T LoadAssetAtPath<T>(string path) where T : Object
        {
            if (!File.Exists(path) || typeof(T) != typeof(GameObject))
                return File.Exists(path) ? new Texture2D() as T : null;
            var model = new GameObject();
            model.AddComponent<MeshFilter>();
            model.AddComponent<MeshRenderer>();
            return model as T;
        }
    }
}

namespace UnityEditor.SceneManagement
{
    using UnityEngine.SceneManagement;

    public enum NewSceneSetup { EmptyScene }
    public enum NewSceneMode { Single }

    public static class EditorSceneManager
    {
        public static bool SaveCurrentModifiedScenesIfUserWantsTo() { return true; }
        public static Scene OpenScene(string scenePath) { return new Scene(); }
        public static Scene NewScene(NewSceneSetup setup, NewSceneMode mode) { return new Scene(); }
        public static bool SaveScene(Scene scene, string dstScenePath) { return true; }
    }
}
